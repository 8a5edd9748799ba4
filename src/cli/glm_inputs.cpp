#include "cli/glm_inputs.h"

#include "cli/simulation.h"
#include "io/path.h"
#include "io/text_table.h"
#include "stats/smoothing.h"

namespace gyrus {

Syntax glmfit_syntax() {
  return {.options = with_simulation_options({
              option("--y", "FILE", "The data, a frame for each subject"),
              option("--table", "FILE", "The data as a table, such as aparcstats2table's"),
              option("--glmdir|--o", "FOLDER", "For the results"),
              option("--fsgd", "FILE [dods|doss]",
                     "The design as a group descriptor; slopes differ by class or are the same (dods)"),
              option("--X", "FILE", "The design as a matrix, in text or MATLAB 4"),
              flag("--osgm", "Test the mean of one group"),
              option("--C", "FILE [GAMMA0]", "A contrast, and a file of values to subtract from it; repeat it"),
              flag("--no-contrasts-ok", "Only fit"),
              option("--surf|--surface", "SUBJECT HEMI [SURFACE]", "Where the data lie, unless in a volume (white)"),
              option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
              flag("--cortex", "Mask with cortex.label (the default on a surface)"),
              flag("--no-cortex|--no-mask", "Do not"),
              option("--mask", "FILE", "Mask with an image, where it reaches 0.5"),
              option("--label", "FILE", "Mask with a label"),
              flag("--mask-inv", "Invert the mask"),
              flag("--prune", "Leave out points that are zero in some frame (the default for images)"),
              flag("--no-prune", "Do not"),
              option("--prune_thr", "VALUE", "What counts as zero"),
              option("--fwhm|--smooth", "MM", "Smooth the data, or a simulation's noise (0)"),
              option("--var-fwhm|--var-smooth", "MM", "Smooth the residual variance (0)"),
              flag("--no-mask-smooth", "Smooth the data without regard to the mask"),
              flag("--no-est-fwhm|--no-fwhm-est", "Do not estimate the residuals' smoothness"),
              flag("--logy", "Take the data's natural logarithm"),
              flag("--fisher", "Take their Fisher transform"),
              option("--w", "FILE", "Weights, a frame for each subject"),
              flag("--w-inv", "Take their reciprocals"),
              flag("--w-sqrt", "Take their square roots"),
              option("--wls", "FILE", "First-level variances: --w FILE --w-inv --w-sqrt"),
              option("--pvr", "FILE", "A regressor that differs from point to point; repeat it"),
              option("--yffxvar", "FILE", "First-level variances, for a fixed-effects test"),
              option("--ffxdof", "N", "Its degrees of freedom"),
              option("--ffxdofdat", "FILE", "The same, in a file"),
              flag("--illcond", "Accept an ill-conditioned design"),
              flag("--allowsubjrep", "Accept a subject that the descriptor lists twice"),
              flag("--fsgd-rescale", "Give the descriptor's variables a mean of 0 and a deviation of 1"),
              option("--xonly", "FILE", "Only write the design"),
              flag("--eres-save|--save-eres", "Write the residuals"),
              flag("--yhat-save|--save-yhat", "Write the fitted values"),
              flag("--save-cond", "Write the design's condition number"),
              flag("--save-fwhm-map", "Write the local smoothness"),
              flag("--no-pcc", "Do not write partial correlations"),
              flag("--fdr", "Also write sig.fdr: -log10 of each point's false discovery rate"),
              flag("--mgh", "The format of the images (the default)"),
              flag("--mgz", "The same, packed"),
              flag("--nii", "NIfTI"),
              flag("--nii.gz", "The same, packed"),
              option("--sim", "TYPE N THRESHOLD BASE", "Only simulate: mc-z, mc-full or perm, into BASE-CONTRAST.csd"),
              option("--sim-done", "FILE", "Make this file at a simulation's end"),
              flag("--allowdiag", "Let a simulation's voxels touch by edges and corners too"),
              no_effect("--rescale-x|--no-rescale-x|--debug"),
              refused("--mrtm1|--mrtm2|--logan|--patlak", "there are no PET models"),
              refused("--dti|--dti-X", "there are no diffusion models"),
              refused("--pca|--tar1|--selfreg|--voxdump|--synth|--kurtosis|--skew|--resynthtest|--frame-mask",
                      "gyrus fits, tests and simulates only"),
          }),
          .ignore_case = true};
}

Study::Study(const Arguments& arguments, const Context& context, std::string folder, bool reads_data)
    : arguments_(arguments), context_(context), folder_(std::move(folder)) {
  if (arguments.has("--y") == arguments.has("--table")) throw Error("it needs one of --y and --table");
  if (arguments.has("--surf")) {
    const std::string name = arguments.required("--surf", 2);
    anatomy.hemisphere.emplace(
        context.files,
        HemisphereFiles(context, arguments.required("--surf"), arguments.required("--surf", 1), arguments.text("--sd")),
        name.empty() ? "white" : name);
  }
  if (!reads_data) return;
  const std::string path = located(arguments.required(arguments.has("--y") ? "--y" : "--table"));
  if (arguments.has("--table")) {
    if (anatomy.hemisphere) throw Error("--table and --surf exclude each other");
    read_table(path);
  } else {
    y = anatomy.hemisphere ? read_maps(context.files, path, anatomy.hemisphere->vertex_count())
                           : read_maps(context.files, path);
  }
  anatomy.grid = y.geometry;
  if (!anatomy.hemisphere && y.geometry.voxel_count() == 163842)
    throw Error("{}: it has as many points as fsaverage has vertices; add --surf fsaverage and the hemisphere", path);
}

std::string Study::located(const std::string& path) const {
  const std::string there = folder_ + "/" + path;
  return folder_ != "." && !path.starts_with('/') && context_.files.exists(there) ? there : path;
}

void Study::read_table(const std::string& path) {
  context_.files.decode(path, [&](std::string_view text) {
    const TextTable table(text);
    if (table.width() < 2) throw Error("it needs a column of subjects and at least one of numbers");
    const auto is_fraction = [](const TextLine& row) {
      return parse_number(row.words[0]) && row.words[0].find('.') != std::string::npos;
    };
    if (std::ranges::any_of(table.rows, is_fraction))
      context_.warn("{}: its first column, {}, is taken for the subjects' names", path, table.names[0]);
    for (size_t column = 1; column < table.width(); ++column) {
      const auto is_word = [&](const TextLine& row) {
        return row.words[column].find_first_of("0123456789") == std::string::npos;
      };
      if (std::ranges::all_of(table.rows, is_word))
        throw Error("column {}, {}, holds no numbers; put the subjects' names first, and delete other text", column + 1,
                    table.names[column]);
    }
    measure = table.names[0];
    columns = {table.names.begin() + 1, table.names.end()};
    std::vector<float> values;
    for (const TextLine& row : table.rows) {
      subjects.push_back(row.words[0]);
      for (size_t column = 1; column < table.width(); ++column)
        values.push_back(static_cast<float>(table.number(row, column)));
    }
    y = maps_on(vertex_grid(columns.size()), std::move(values));
  });
}

void Study::choose_mask(bool prunes) {
  const auto& hemisphere = anatomy.hemisphere;
  const i64 count = y.geometry.voxel_count();
  const std::string last = std::ranges::max({"--cortex", "--mask", "--label"}, {},
                                            [&](const char* name) { return arguments_.position(name); });
  if (last == "--mask") {
    mask = anatomy.read_mask(context_.files, arguments_.required("--mask"));
  } else if (arguments_.has(last) && !hemisphere) {
    throw Error("{} needs --surf", last);
  } else if (last == "--label") {
    mask = hemisphere->read_mask(context_.files, arguments_.required("--label"), count);
  } else if (hemisphere && arguments_.position("--cortex") >= arguments_.position("--no-cortex")) {
    mask = hemisphere->read_mask(context_.files, "cortex", count);
  }
  const bool by_default = !arguments_.has("--table") && !arguments_.has("--no-prune");
  if (prunes && (by_default || arguments_.position("--prune") > arguments_.position("--no-prune")))
    prune(mask, floats_of(y), count, static_cast<float>(arguments_.number_in("--prune_thr", 1.18e-38, 0, 1e38)));
  if (arguments_.has("--mask-inv")) {
    if (mask.empty()) throw Error("--mask-inv needs a mask");
    for (u8& inside : mask) inside = inside == 0 ? 1 : 0;
  }
  std::vector<u8> finite = mask;
  prune(finite, floats_of(y), count, -1);
  if (const i64 lost = (mask.empty() ? count : std::ranges::count(mask, 1)) - std::ranges::count(finite, 1); lost > 0) {
    context_.warn("{} points are left out, as some subject has no number there", lost);
    mask = std::move(finite);
  }
  if (!mask.empty() && std::ranges::count(mask, 1) == 0)
    throw Error("the mask is empty; check it, and check the data for a frame of zeros, or give --no-prune");
}

Maps Study::data(const SearchSpace& space, double fwhm) const {
  std::span<const float> frames = floats_of(y);
  std::vector<float> changed;
  if (arguments_.has("--logy") || arguments_.has("--fisher")) {
    const bool logarithm = arguments_.has("--logy");
    changed.resize(frames.size());
    std::ranges::transform(frames, changed.begin(),
                           [&](float value) { return logarithm ? std::log(value) : std::atanh(value); });
    for (size_t k = 0; k < changed.size(); ++k) {
      if (std::isfinite(changed[k])) continue;
      if (mask.empty() || mask[k % mask.size()] != 0)
        throw Error("{} is not defined for {}, a value of subject {}; mask it out", logarithm ? "--logy" : "--fisher",
                    frames[k], k / space.frame_size + 1);
      changed[k] = 0;
    }
    frames = changed;
  }
  if (fwhm > 0 && arguments_.has("--table")) throw Error("a table cannot be smoothed; leave out --fwhm");
  if (fwhm > 0 && arguments_.has("--no-mask-smooth")) {
    const SearchSpace whole = anatomy.space(space.device(), {}, Touching::never);
    Maps maps = whole.upload(frames);
    Smoother(whole, fwhm)(maps);
    return space.upload(whole.download(maps));
  }
  Maps maps = space.upload(frames);
  Smoother(space, fwhm)(maps);
  return maps;
}

std::vector<float> Study::read_like_data(const std::string& path) const {
  Volume maps = read_maps(context_.files, located(path));
  if (maps.geometry.voxel_count() != y.geometry.voxel_count() || maps.frames != y.frames) {
    throw Error("{}: it has {} frames of {} points, but the data have {} of {}", path, maps.frames,
                maps.geometry.voxel_count(), y.frames, y.geometry.voxel_count());
  }
  return std::move(floats_of(maps));
}

void Study::add_normalised_weights(const SearchSpace& space, LocalTerms& local) const {
  const bool variances = arguments_.has("--wls");
  const std::string path = arguments_.required(variances ? "--wls" : "--w");
  std::vector<float> weights = read_like_data(path);
  const double power =
      (variances || arguments_.has("--w-inv") ? -1 : 1) * (variances || arguments_.has("--w-sqrt") ? 0.5 : 1);
  std::vector<float> remainders(weights.size());
  std::vector<double> own(y.frames);
  for (const i32 point : space.points) {
    double mean = 0;
    for (int frame = 0; frame < y.frames; ++frame) {
      const float given = weights[frame * space.frame_size + point];
      if (!(given > 0) || !std::isfinite(given))
        throw Error("{}: frame {} has {} at point {}, inside the mask; weights must be positive", path, frame, given,
                    point);
      mean += (own[frame] = std::pow(double{given}, power)) / y.frames;
    }
    for (int frame = 0; frame < y.frames; ++frame) {
      const i64 index = frame * space.frame_size + point;
      weights[index] = static_cast<float>(own[frame] / mean);
      remainders[index] = static_cast<float>(own[frame] / mean - weights[index]);
    }
  }
  local.weights = space.upload(weights);
  local.weight_remainders = space.upload(remainders);
}

LocalTerms Study::local_terms(const SearchSpace& space) const {
  LocalTerms local{.variance_fwhm = arguments_.number_in("--var-fwhm", 0, 0, most_fwhm)};
  if (arguments_.has("--w") || arguments_.has("--wls")) add_normalised_weights(space, local);
  for (const std::string& path : arguments_.all("--pvr"))
    local.regressors.push_back(space.upload(read_like_data(path)));
  if (const auto path = arguments_.text("--yffxvar")) {
    local.variances = space.upload(read_like_data(*path));
    const auto dof_path = arguments_.text("--ffxdofdat");
    local.fixed_dof = dof_path ? context_.files.decode(located(*dof_path),
                                                       [](std::string_view text) {
                                                         const TextTable table(text, TextTable::Header::optional);
                                                         return table.number(table.rows[0], 0);
                                                       })
                               : arguments_.number("--ffxdof").value_or(0);
    if (local.fixed_dof < 1) throw Error("--yffxvar needs degrees of freedom, from --ffxdof or --ffxdofdat");
  }
  return local;
}

}  // namespace gyrus
