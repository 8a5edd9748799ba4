#include "cli/simulation.h"

#include <map>

#include "cli/interruption.h"
#include "cli/progress.h"
#include "compute/random.h"
#include "gyrus/stopwatch.h"
#include "io/csd_file.h"
#include "io/path.h"
#include "io/text_table.h"

namespace gyrus {
namespace {

/// The last cell of each row names a subject's block. One row more than there are subjects is a header.
std::vector<int> decode_blocks(std::string_view text, int subjects) {
  const TextRows table(text);
  std::vector<std::string> names;
  for (const TextLine& row : table.rows) names.push_back(row.words.back());
  if (table.rows.size() == 1) names = table.rows[0].words;
  if (std::ssize(names) == subjects + 1 && !parse_number(names[0]) && std::ranges::count(names, names[0]) == 1)
    names.erase(names.begin());
  if (std::ssize(names) != subjects)
    throw Error("it names {} blocks, but there are {} subjects; give one for each", names.size(), subjects);
  std::map<std::string, int> numbers;
  std::vector<int> blocks;
  for (const std::string& name : names)
    blocks.push_back(numbers.try_emplace(name, static_cast<int>(numbers.size())).first->second);
  return blocks;
}

bool has_overlapping_columns(const Matrix& design) {
  for (int a = 0; a < design.columns; ++a) {
    for (int b = 0; b < a; ++b) {
      Vec3d products;
      for (int row = 0; row < design.rows; ++row)
        products += {design(row, a) * design(row, b), square(design(row, a)), square(design(row, b))};
      if (products.x > 1e-6 * std::sqrt(products.y * products.z)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Option> tfce_options() {
  return {option("--tfce-step", "HEIGHT", "TFCE's step between thresholds (0.1)"),
          option("--tfce-e", "POWER", "Its power of the extent (0.5)"),
          option("--tfce-h", "POWER", "Its power of the height (2)")};
}

ClusterRule tfce_rule(const Arguments& arguments, Tail tail) {
  return {tail,
          0,
          ClusterMeasure::tfce,
          arguments.number_in("--tfce-step", 0.1, 1e-3, 1e3),
          arguments.number_in("--tfce-e", 0.5, 0, 2),
          arguments.number_in("--tfce-h", 2, 0, 4)};
}

std::vector<Option> with_simulation_options(std::vector<Option> own) {
  own.insert(own.end(),
             {option("--sim-sign", "abs|pos|neg", "The tail to test (abs)"),
              option("--seed", "N", "For the random draws (from the base name)"),
              option("--uniform", "LOW HIGH", "Uniform noise for mc-full"),
              flag("--perm-resid", "Permute the residuals (mri_glmfit-sim's default)"),
              flag("--no-perm-resid", "Permute the data (mri_glmfit's default)"),
              flag("--freedman-lane", "Permute the residuals of the model without the effect"),
              flag("--perm-force", "Let mri_glmfit permute the data although the design's columns overlap"),
              flag("--perm-signflip|--perm-1", "Flip signs instead (the default where the contrast tests a mean)"),
              option("--perm-blocks", "FILE", "A block's name for each subject; permute within the blocks"),
              flag("--perm-whole-blocks", "Permute or flip the blocks as wholes"),
              flag("--perm-exact", "Try every distinct shuffle once, by Freedman-Lane unless --no-perm-resid"),
              flag("--cluster-mass", "Judge clusters by the sum of size times statistic"),
              flag("--tfce", "Threshold-free cluster enhancement; the threshold is then unused")});
  std::ranges::copy(tfce_options(), std::back_inserter(own));
  own.push_back(flag("--no-report", "Write no HTML page"));
  return own;
}

i64 seed_of(const Arguments& arguments, const std::string& name) {
  u64 bits = 0;
  for (const char letter : file_name_of(name)) bits = random_bits(bits, static_cast<u8>(letter));
  return arguments.integer("--seed").value_or(static_cast<int>(bits >> 33U));
}

double checked_threshold(const Arguments& arguments, const std::string& name, size_t index) {
  const double threshold = *arguments.number(name, index);
  if (threshold < 0 || threshold > 300 || (threshold < 0.31 && threshold > 0))
    throw Error("{}: the threshold is -log10 p, such as 3 for p = 0.001, so it cannot be {}", name, threshold);
  return threshold;
}

int spaces_of(const Arguments& arguments) {
  return arguments.integer_in("--bonferroni", arguments.has("--3spaces") ? 3 : (arguments.has("--2spaces") ? 2 : 1), 0,
                              1'000'000);
}

std::string table_folder(double fwhm, Tail tail, double threshold) {
  return format("fwhm{:02}/{}/th{:02}", std::lround(fwhm), name_of(tail), std::lround(10 * threshold));
}

void warn_of_gaussian_null(const Context& context) {
  context.warn(
      "Note: on real anatomy the false-positive rate of mc-z is known to be too high, about 10 % for thickness and "
      "20 to 30 % for area and volume at a nominal 5 % (Greve and Fischl 2018). To permute instead: "
      "mri_glmfit-sim --perm 10000 3 abs");
}

NullDistribution null_header(const Anatomy& anatomy, const SearchSpace& space, Touching touching) {
  const auto& hemisphere = anatomy.hemisphere;
  if (!hemisphere) return {.search_size = space.total_size(), .touching = touching};
  return {
      .subject = hemisphere->subject, .hemisphere = hemisphere->side, .search_size = hemisphere->search_area(space)};
}

void run_with_checkpoints(const Context& context, const std::string& activity, int total,
                          const std::function<void(const std::function<void(int)>&)>& work,
                          const std::function<void()>& save) {
  constexpr double seconds_between = 10;
  const ProgressBar progress;
  const StopOnSignal stop(context.device());
  Stopwatch since_saving;
  int finished = 0;
  try {
    work([&](int done) {
      finished = done;
      progress.show(done, total, activity);
      if (since_saving.seconds() < seconds_between) return;
      save();
      if (!progress.visible()) context.print("{}: {} of {}", activity, done, total);
      since_saving = {};
    });
  } catch (const Interrupted&) {
    progress.clear();
    if (finished > 0) save();
    context.files.flush();
    context.warn("Interrupted: {} keeps {} of {} repetitions", activity, finished, total);
    throw ExitStatus{stop.exit_status()};
  }
  save();
}

Simulator::Simulator(const Arguments& arguments, const Context& context, const SimulationRequest& request,
                     const Study& study, const SearchSpace& space, const Model& model)
    : arguments_(arguments), context_(context), request_(request), study_(study), space_(space), model_(model) {
  if (request.type != "mc-z" && request.type != "mc-full" && request.type != "perm")
    throw Error("'{}' is no type of simulation; give mc-z, mc-full or perm", request.type);
  if (request.repetitions < 1 || request.repetitions > most_repetitions)
    throw Error("the repetitions must number 1 to {}, not {}", most_repetitions, request.repetitions);
  if (arguments.has("--tfce") && arguments.has("--cluster-mass"))
    throw Error("--tfce and --cluster-mass exclude each other");
  for (const char* name : {"--freedman-lane", "--perm-blocks", "--perm-whole-blocks", "--perm-exact"}) {
    if (arguments.has(name) && request.type != "perm") throw Error("{} applies only to permutations", name);
  }
  if (arguments.has("--uniform") &&
      (request.type != "mc-full" || !(arguments.number("--uniform") < arguments.number("--uniform", 1))))
    throw Error("--uniform applies only to mc-full, and needs the lower limit first");
  if (request.type == "mc-z") return;
  local_ = study.local_terms(space);
  if (!local_.variances.empty()) throw Error("a fixed-effects test can only be simulated with mc-z");
  if (!local_.weights.empty() && request.type == "perm")
    throw Error("weighted subjects cannot be permuted; use mc-full, or fit without weights");
}

Permutation Simulator::permutation_for(const Contrast& contrast) const {
  Permutation permutation{.what = request_.shuffled_by_default, .exhaustive = arguments_.has("--perm-exact")};
  if (arguments_.has("--perm-resid")) permutation.what = Shuffled::residuals;
  if (permutation.exhaustive) permutation.what = Shuffled::null_residuals;
  if (arguments_.position("--no-perm-resid") > arguments_.position("--perm-resid")) permutation.what = Shuffled::data;
  if (arguments_.has("--freedman-lane")) permutation.what = Shuffled::null_residuals;
  if (permutation.what == Shuffled::data && request_.shuffled_by_default == Shuffled::data &&
      !arguments_.has("--perm-force") && has_overlapping_columns(model_.design))
    throw Error(
        "the design's columns overlap, so permuting the data is only approximate; give --freedman-lane or "
        "--perm-force");

  Exchangeability& exchange = permutation.exchange;
  exchange.whole_blocks = arguments_.has("--perm-whole-blocks");
  if (arguments_.has("--perm-blocks") || exchange.whole_blocks)
    exchange.blocks = context_.files.decode(arguments_.required("--perm-blocks"), [&](std::string_view text) {
      return decode_blocks(text, model_.design.rows);
    });
  exchange.flips_signs = arguments_.has("--perm-signflip") || needs_sign_flips(model_.design, contrast);
  if (exchange.flips_signs) context_.print("{}: flipping signs", contrast.name);
  return permutation;
}

NullMaps Simulator::null_maps(const Contrast& contrast, NullDistribution& null) const {
  const Model tested{model_.design, {contrast}, {}};
  if (request_.type == "perm") {
    Permutation permutation = permutation_for(contrast);
    permutation.seed = null.seed;
    if (permutation.what == Shuffled::null_residuals || permutation.exhaustive || !permutation.exchange.blocks.empty())
      null.counting = Counting::with_observed;
    return shuffled_fits(space_, tested, local_, study_.data(space_, request_.data_fwhm), permutation,
                         request_.repetitions);
  }
  Noise noise{static_cast<u64>(null.seed), request_.noise_fwhm, {}};
  null.null_fwhm = noise.fwhm;
  if (request_.type == "mc-z") return gaussian_fields(space_, noise, request_.repetitions);
  if (arguments_.has("--uniform"))
    noise.uniform = {*arguments_.number("--uniform"), *arguments_.number("--uniform", 1)};
  return noise_fits(space_, tested, local_, noise, request_.repetitions);
}

void Simulator::run(const Contrast& contrast, const std::string& csd_path) {
  const Tail tail = contrast.weights.rows > 1 ? Tail::both : request_.tail;
  NullDistribution null = null_header(study_.anatomy, space_, request_.touching);
  const auto save = [&] { context_.files.write(csd_path, encode_csd(null)); };
  if (last_.type == "mc-z" && last_.rule.tail == tail) {
    null = last_;
    null.contrast = contrast.name;
    save();
    return;
  }
  null.type = request_.type;
  null.contrast = contrast.name;
  null.seed = seed_of(arguments_, request_.base);
  null.threshold = request_.threshold;
  null.variance_fwhm = local_.variance_fwhm;
  null.rule =
      arguments_.has("--tfce")
          ? tfce_rule(arguments_, tail)
          : ClusterRule{tail, 0, arguments_.has("--cluster-mass") ? ClusterMeasure::mass : ClusterMeasure::size};
  if (null.rule.measure != ClusterMeasure::size) null.counting = Counting::with_observed;
  if (null.rule.measure != ClusterMeasure::size && request_.type == "mc-z" && contrast.weights.rows > 1)
    throw Error("{}: mass and TFCE of an F test need mc-full or perm", contrast.name);
  const NullMaps maps = about(contrast.name, [&] { return null_maps(contrast, null); });
  const auto work = [&](const auto& tell) {
    simulate(space_, maps, null, [&] { tell(static_cast<int>(null.repetitions.size())); });
    if (arguments_.has("--perm-exact")) null.counting = Counting::exhaustive;
  };
  run_with_checkpoints(context_, csd_path, maps.repetitions, work, save);
  last_ = null;
}

}  // namespace gyrus
