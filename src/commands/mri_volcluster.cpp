#include "cli/cluster_options.h"
#include "io/csd_file.h"
#include "io/transform_file.h"

namespace gyrus::commands {
namespace {

std::vector<u8> mask_of(const Arguments& arguments, const Files& files, const Geometry& grid) {
  const auto path = arguments.text("--mask");
  if (!path) return {};
  const Volume volume = read_maps(files, *path);
  if (volume.geometry.size != grid.size)
    throw Error("{}: its voxels are not the input's; resample it with mri_convert --like", *path);
  const Tail tail = tail_named(arguments.text("--masksign").value_or("abs"));
  const double threshold = arguments.number_in("--maskthresh", 0.5, 0, INFINITY);
  const bool inverted = arguments.has("--maskinvert");
  std::vector<u8> mask(grid.voxel_count());
  const auto frame =
      std::span(floats_of(volume))
          .subspan(arguments.integer_in("--maskframe", 0, 0, volume.frames - 1) * mask.size(), mask.size());
  std::ranges::transform(frame, mask.begin(),
                         [&](float value) { return (height_of(value, tail) >= threshold) != inverted; });
  return mask;
}

void run(const Arguments& arguments, const Context& context) {
  const std::optional<NullDistribution> null = given_null(arguments, context.files);
  if (null && !null->subject.empty())
    throw Error("{}: it is a surface's simulation; use mri_surfcluster", arguments.required("--csd"));
  // Clusters that are joined otherwise than the simulation's would get p-values that are too small, or too large.
  const Touching asked = arguments.has("--allowdiag") ? Touching::by_corners : Touching::by_faces;
  const Touching touching = null ? null->touching.value_or(asked) : asked;
  if (touching != asked && arguments.has("--allowdiag"))
    throw Error("{}: its voxels touched only by faces; leave out --allowdiag", arguments.required("--csd"));
  const Volume input = read_maps(context.files, arguments.required("--in"));
  const Anatomy anatomy{{}, input.geometry};
  const std::vector<u8> mask = mask_of(arguments, context.files, input.geometry);
  std::vector<float> sig = chosen_frame(arguments, input, mask);
  // Zeros are in no cluster, and most of a head's grid is zeros.
  std::vector<u8> searched;
  prune(searched, sig, sig.size());
  if (std::ranges::count(searched, 1) == 0) searched[0] = 1;
  const SearchSpace space = anatomy.space(context.device(), mask.empty() ? searched : mask, touching);
  if (space.count() == 0) throw Error("the mask is empty");

  ClusterResults results{context, anatomy, space, std::move(sig)};
  results.touching = touching;
  results.query.null = null;
  results.query.least_size =
      std::max(arguments.number_in("--minsize", 0, 0, INFINITY),
               (arguments.integer_in("--minsizevox", 0, 0, 1 << 30) - 0.5) * input.geometry.voxel_volume());
  search_as_asked(arguments, mask.empty() ? searched : mask, results);

  const auto folder_of_subject = [&](const char* name) {
    return context.subject_folder(arguments.required(name), arguments.text("--sd"));
  };
  std::optional<Affined> to_mni;
  if (arguments.has("--fsaverage")) to_mni.emplace();
  if (arguments.has("--regheader"))
    to_mni = read_transform(context.files, folder_of_subject("--regheader") + "/mri/transforms/talairach.xfm")
                 .scanner_matrix;
  results.locate_in_volume(
      to_mni, arguments.has("--seg") ? folder_of_subject("--seg") + "/mri/" + arguments.required("--seg", 1) : "",
      arguments.text("--ctab").value_or(""));
  if (to_mni && arguments.position("--fixmni") >= arguments.position("--no-fixmni")) results.convert_to_talairach();
  results.write(given_paths(arguments), "mri_volcluster " + shell_line(arguments.words()));
}

}  // namespace

Command mri_volcluster() {
  return {.name = "mri_volcluster",
          .about =
              "Finds the clusters of a volume, with corrected p-values if given a simulation.\n\n"
              "Without a mask, the voxels that are not zero are searched.",
          .syntax = {.options = with_cluster_options(
                         {flag("--allowdiag",
                               "Let voxels touch by edges and corners too; a simulation of gyrus decides this itself"),
                          option("--minsize", "MM3", "Keep clusters of at least this volume"),
                          option("--minsizevox", "N", "The same in voxels"),
                          option("--maskthresh", "VALUE", "What the mask must reach (0.5)"),
                          option("--masksign", "abs|pos|neg", "In which direction (abs)"),
                          option("--maskframe", "N", "Its frame (0)"), flag("--maskinvert", "Search only outside it"),
                          flag("--fsaverage", "The volume is in MNI305 space; give positions instead of voxels"),
                          option("--regheader", "SUBJECT", "The same for a volume in this subject's scanner space"),
                          option("--seg", "SUBJECT VOLUME", "Name each peak's structure from this file of mri/"),
                          option("--ctab", "FILE", "The structures' names"),
                          refused("--reg|--mni152reg",
                                  "resample the map with mri_vol2vol, and give --fsaverage or --regheader"),
                          refused("--label|--labelfile|--labelbase|--nlabelcluster|--mindist|--pointset",
                                  "use --ocn for the clusters' voxels")}),
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
