#include "cli/cluster_options.h"

#include "cli/simulation.h"
#include "io/csd_file.h"

namespace gyrus {

std::vector<Option> with_cluster_options(std::vector<Option> own) {
  own.insert(own.begin(),
             {option("--in|--i|--src", "FILE", "The map, usually of sig"),
              option("--frame|--srcframe", "N", "Its frame (0)"),
              option("--thmin", "VALUE", "The threshold"),
              option("--thmax", "VALUE", "An upper one"),
              option("--sign|--thsign", "abs|pos|neg", "The tail (abs)"),
              flag("--no-adjust", "Do not lower the threshold by log10 2 for one tail"),
              option("--fdr", "RATE", "Take the threshold from a false discovery rate"),
              option("--csd", "FILE", "A simulation, which gives the threshold, the sign and p-values; repeat it"),
              option("--cwpvalthresh", "P", "Keep clusters whose corrected p is at most this"),
              option("--bonferroni", "N", "Correct for so many spaces"),
              flag("--2spaces", "--bonferroni 2"),
              flag("--3spaces", "--bonferroni 3"),
              option("--mask", "FILE", "Search only here"),
              option("--sum", "FILE", "The table (the terminal)"),
              option("--o|--out", "FILE", "The input within the clusters"),
              option("--ocn", "FILE", "The clusters' numbers"),
              option("--cwsig", "FILE", "Their corrected sig"),
              option("--vwsig", "FILE", "Each point's corrected sig"),
              option("--vwsigmax", "FILE", "The extreme of that"),
              option("--csdpdf", "FILE", "Histograms of the simulation"),
              option("--csd-out", "FILE", "The merged simulation"),
              option("--tfce-out", "FILE", "The input after threshold-free cluster enhancement"),
              flag("--tfce-by-count", "Let its extent be the number of points, instead of their size")});
  std::ranges::copy(tfce_options(), std::back_inserter(own));
  own.insert(own.end(), {flag("--fixmni", "Convert positions to Talairach's (the default)"),
                         flag("--no-fixmni|--nofixmni", "Leave them in MNI305"),
                         option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                         refused("--fwhm|--fwhmdat|--grf", "there are no random-field p-values; give --csd"),
                         no_effect("--debug")});
  return own;
}

std::optional<NullDistribution> given_null(const Arguments& arguments, const Files& files) {
  if (!arguments.has("--csd")) return {};
  NullDistribution null = read_null_distribution(files, arguments.all("--csd"));
  if (null.rule.measure != ClusterMeasure::size)
    throw Error("{}: it holds cluster mass or TFCE; apply it with mri_glmfit-sim --no-sim",
                arguments.required("--csd"));
  const bool other_threshold = std::abs(arguments.number("--thmin").value_or(null.threshold) - null.threshold) > 1e-6;
  if (other_threshold || arguments.has("--fdr") || arguments.has("--no-adjust") ||
      (arguments.has("--sign") && tail_named(arguments.required("--sign")) != null.rule.tail))
    throw Error("the simulation fixes the threshold at {} and the sign as {}; leave out the flags that change them",
                null.threshold, name_of(null.rule.tail));
  return null;
}

std::vector<float> chosen_frame(const Arguments& arguments, const Volume& input, const std::vector<u8>& mask) {
  const i64 count = input.geometry.voxel_count();
  const auto first = floats_of(input).begin() + arguments.integer_in("--frame", 0, 0, input.frames - 1) * count;
  std::vector<float> frame(first, first + count);
  std::ranges::replace_if(frame, [](float value) { return std::isnan(value); }, 0.F);
  zero_outside(mask, frame);
  return frame;
}

void search_as_asked(const Arguments& arguments, const std::vector<u8>& mask, ClusterResults& results) {
  ClusterQuery& query = results.query;
  results.input = arguments.required("--in");
  results.frame = arguments.integer("--frame").value_or(0);
  query.tail = query.null ? query.null->rule.tail : tail_named(arguments.text("--sign").value_or("abs"));
  query.highest = arguments.number_in("--thmax", INFINITY, 0, INFINITY);
  query.most_p = arguments.number_in("--cwpvalthresh", 1, 0, 1);
  query.spaces = spaces_of(arguments);
  if (arguments.has("--fdr")) {
    query.lowest = results.threshold =
        fdr_threshold(results.sig, mask, query.tail, arguments.number_in("--fdr", 0, 1e-30, 0.5));
  } else {
    if (!query.null && !arguments.has("--tfce-out")) arguments.required("--thmin");
    results.threshold = query.null ? query.null->threshold : arguments.number_in("--thmin", INFINITY, 0, INFINITY);
    query.lowest =
        arguments.has("--no-adjust") ? results.threshold : two_sided_threshold(results.threshold, query.tail);
  }
  results.table = find_clusters(results.space, results.sig, query);

  const Files& files = results.context.files;
  if (const auto path = arguments.text("--csd-out")) {
    arguments.required("--csd");
    files.write(*path, encode_csd(*query.null));
  }
  if (const auto path = arguments.text("--tfce-out")) {
    SearchSpace space = results.anatomy.space(results.space.device(), mask, results.touching);
    if (arguments.has("--tfce-by-count")) std::ranges::fill(space.sizes, 1.F);
    results.anatomy.write(files, *path, ClusterFinder(space).enhanced(results.sig, tfce_rule(arguments, query.tail)));
  }
}

ClusterPaths given_paths(const Arguments& arguments) {
  const auto path = [&](const char* name) { return arguments.text(name).value_or(""); };
  return {path("--sum"),
          path("--o"),
          path("--ocn"),
          path("--cwsig"),
          path("--vwsig"),
          path("--vwsigmax"),
          path("--csdpdf"),
          {},
          {}};
}

}  // namespace gyrus
