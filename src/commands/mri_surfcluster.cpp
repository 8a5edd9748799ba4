#include "cli/cluster_options.h"

namespace gyrus::commands {
namespace {

std::vector<u8> mask_of(const Arguments& arguments, const Files& files, const Anatomy& anatomy) {
  std::vector<u8> mask;
  if (const auto path = arguments.text("--mask")) {
    mask = anatomy.read_mask(files, *path);
  } else if (arguments.has("--clabel") || arguments.has("--cortex")) {
    mask = anatomy.hemisphere->read_mask(files, arguments.text("--clabel").value_or("cortex"),
                                         anatomy.hemisphere->vertex_count());
  }
  if (arguments.has("--clabelinv")) {
    for (u8& inside : mask) inside = inside == 0 ? 1 : 0;
  }
  return mask;
}

void run(const Arguments& arguments, const Context& context) {
  const std::optional<NullDistribution> null = given_null(arguments, context.files);
  if (null && null->subject.empty())
    throw Error("{}: it is a volume's simulation; use mri_volcluster", arguments.required("--csd"));
  if (null && (arguments.text("--hemi").value_or(null->hemisphere) != null->hemisphere ||
               arguments.text("--subject").value_or(null->subject) != null->subject))
    throw Error("{}: it was simulated on {} {}; leave out --subject and --hemi", arguments.required("--csd"),
                null->subject, null->hemisphere);
  const HemisphereFiles where(context, null ? null->subject : arguments.required("--subject"),
                              null ? null->hemisphere : arguments.required("--hemi"), arguments.text("--sd"));
  Anatomy anatomy{Hemisphere(context.files, where, arguments.text("--surf").value_or("white")), {}};
  const Volume input = read_maps(context.files, arguments.required("--in"), anatomy.hemisphere->vertex_count());
  anatomy.grid = input.geometry;
  const std::vector<u8> mask = mask_of(arguments, context.files, anatomy);
  const SearchSpace space = anatomy.space(context.device(), mask, Touching::by_faces);
  if (space.count() == 0) throw Error("the mask is empty");

  ClusterResults results{context, anatomy, space, chosen_frame(arguments, input, mask)};
  results.query.null = null;
  results.query.least_size =
      arguments.number_in("--minarea", 0, 0, INFINITY) * space.total_size() / anatomy.hemisphere->search_area(space);
  search_as_asked(arguments, mask, results);
  results.locate_on_surface(arguments.has("--centroid"), arguments.text("--annot").value_or(""));
  if (arguments.position("--fixmni") >= arguments.position("--no-fixmni")) results.convert_to_talairach();

  ClusterPaths paths = given_paths(arguments);
  paths.annotation = arguments.text("--oannot").value_or("");
  paths.label_stem = arguments.text("--olab").value_or("");
  const std::string four_frames = null ? std::exchange(paths.cluster_sig, "") : "";
  results.write(paths, "mri_surfcluster " + shell_line(arguments.words()));
  std::vector<float> frames;
  for (const auto& frame : {results.cluster_sig(), results.sig, results.masked(), results.numbers()})
    frames.insert(frames.end(), frame.begin(), frame.end());
  anatomy.write(context.files, four_frames, std::move(frames));
}

}  // namespace

Command mri_surfcluster() {
  return {
      .name = "mri_surfcluster",
      .about =
          "Finds the clusters of a map on a surface, with corrected p-values if given a simulation.\n\n"
          "--cwsig has four frames: the corrected sig, the input, the input within the clusters, and their numbers.",
      .syntax = {.options = with_cluster_options(
                     {option("--subject|--srcsubj|--s", "SUBJECT", "Whose surface, without --csd"),
                      option("--hemi", "lh|rh", "Its hemisphere"),
                      option("--surf|--srcsurf", "NAME", "The surface (white)"),
                      option("--clabel", "LABEL", "Search only here"), flag("--cortex", "--clabel cortex"),
                      flag("--clabelinv|--mask-inv", "Search only outside the label or mask"),
                      option("--minarea", "MM2", "Keep clusters of at least this area"),
                      option("--annot", "NAME", "Name each peak's region from this annotation"),
                      flag("--centroid", "Give the centroid's position instead of the peak's"),
                      option("--oannot", "FILE", "The clusters as an annotation; a bare name goes in label/"),
                      option("--olab", "STEM", "Each as STEM-0001.label and so on; a bare name goes in label/")}),
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
