#include <deque>
#include <future>

#include "cli/progress.h"
#include "cli/subject_lists.h"
#include "io/fsgd_file.h"
#include "io/path.h"
#include "io/surface_file.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

/// In the order of the flags, which is that of the frames.
std::vector<std::string> subjects_of(const Arguments& arguments, const Context& context) {
  const Files& files = context.files;
  std::vector<std::string> subjects;
  const auto add = [&](const std::vector<std::string>& more) {
    subjects.insert(subjects.end(), more.begin(), more.end());
  };
  std::vector<std::string> flags{"--s", "--f", "--fsgd", "--qdec", "--qdec-long"};
  std::ranges::sort(flags, {}, [&](const std::string& name) { return arguments.position(name); });
  for (const std::string& name : flags) {
    for (const std::string& value : arguments.all(name)) {
      if (name == "--s") add({value});
      if (name == "--f") add(read_name_list(files, value));
      if (name.starts_with("--qdec")) add(read_qdec_subjects(files, value, name == "--qdec-long"));
      if (name != "--fsgd") continue;
      const GroupDescriptor group = files.decode(value, decode_fsgd);
      for (const std::string& notice : group.notices) context.warn("{}: {}", value, notice);
      for (const auto& subject : group.subjects) add({subject.name});
    }
  }
  return subjects;
}

std::string input_path(const Arguments& arguments, const Files& files, const HemisphereFiles& subject) {
  const std::string folder = arguments.text("--measdir").value_or("surf");
  const std::string name = arguments.required(arguments.has("--cache-in") ? "--cache-in" : "--meas");
  std::string path = format("{}/{}/{}.{}", subject.folder, folder, subject.side, name);
  for (const char* ending : {"", ".mgh", ".mgz"}) {
    if (files.exists(path + ending)) return path + ending;
  }
  if (!arguments.has("--cache-in")) return path;
  throw Error("{}.mgh: there is no such file; make it with recon-all -qcache, or use --meas", path);
}

std::vector<float> stack(const Arguments& arguments, const Context& context, const GroupTarget& target) {
  const std::vector<std::string> names = subjects_of(arguments, context);
  std::vector<std::string> paths = arguments.all("--is");
  if (names.empty()) throw Error("it needs subjects; give --s, --f, --fsgd or --qdec");
  if (int{arguments.has("--is")} + int{arguments.has("--meas")} + int{arguments.has("--cache-in")} != 1)
    throw Error("it needs one of --meas, --cache-in and --is");
  if (arguments.has("--is") && paths.size() != names.size())
    throw Error("there are {} subjects, but {} files after --is; give one for each", names.size(), paths.size());
  const SurfaceSmoothing smoothing(arguments, "--fwhm-src", "--niters-src");
  if (arguments.has("--cache-in") && (smoothing.fwhm > 0 || smoothing.steps > 0))
    throw Error("cached maps are on the target already, so they cannot be smoothed on the source");
  std::vector<HemisphereFiles> subjects;
  for (const std::string& name : names) {
    subjects.emplace_back(context, name, arguments.text("--srchemi").value_or(target.files.side),
                          arguments.text("--SUBJECTS_DIR"));
    if (paths.size() < names.size()) paths.push_back(input_path(arguments, context.files, subjects.back()));
  }
  const bool keeps_total = arguments.has("--jac") ||
                           (!arguments.has("--no-jac") && is_additive_measure(arguments.text("--meas").value_or("")));
  const auto sphere_name = arguments.text(arguments.has("--srcsurfreg") ? "--srcsurfreg" : "--surfreg");

  const auto maps_of = [&](size_t index) {
    if (arguments.has("--cache-in"))
      return floats_of(read_maps(context.files, paths[index], target.sphere.vertices.size()));
    const GroupMember member(context, subjects[index], target, sphere_name);
    std::vector<float> frames = member.read(paths[index]);
    smoothing.apply(context, subjects[index], member.cortex(), frames, member.vertex_count());
    return member.carry(frames, keeps_total);
  };
  // Most of a subject's time goes to reading its files, so several are in hand at once.
  const size_t at_once = context.device().useful_tasks();
  const ProgressBar progress;
  std::vector<float> frames;
  frames.reserve(names.size() * target.sphere.vertices.size());
  std::deque<std::future<std::vector<float>>> pending;
  for (size_t done = 0; done < names.size(); ++done, pending.pop_front()) {
    while (pending.size() < std::min(at_once, names.size() - done))
      pending.push_back(std::async(std::launch::async, maps_of, done + pending.size()));
    const std::vector<float> more = pending.front().get();
    frames.insert(frames.end(), more.begin(), more.end());
    progress.show(done + 1, names.size(), names[done]);
  }
  return frames;
}

void take_differences(const Arguments& arguments, std::vector<float>& frames, size_t count) {
  if (frames.size() % (2 * count) != 0)
    throw Error("paired differences need an even number of inputs, not {}", frames.size() / count);
  const float first_share = arguments.has("--paired-diff-norm") ? 0.5F : (arguments.has("--paired-diff-norm1") ? 1 : 0);
  const bool relative = !arguments.has("--paired-diff");
  for (size_t k = 0; k < frames.size() / 2; ++k) {
    const float first = frames[k / count * count + k];
    const float second = frames[(k / count + 1) * count + k];
    const float scale = relative ? std::lerp(second, first, first_share) : 1;
    frames[k] = scale != 0 ? (first - second) / scale : 0;
  }
  frames.resize(frames.size() / 2);
}

std::vector<float> mean_or_deviation(const std::vector<float>& frames, size_t count, bool deviation) {
  const size_t inputs = frames.size() / count;
  if (deviation && inputs < 2) throw Error("--std needs at least two inputs");
  std::vector<double> means(count);
  std::vector<double> variances(count);
  for (size_t k = 0; k < frames.size(); ++k) means[k % count] += frames[k] / static_cast<double>(inputs);
  if (!deviation) return {means.begin(), means.end()};
  for (size_t k = 0; k < frames.size(); ++k)
    variances[k % count] += square(frames[k] - means[k % count]) / static_cast<double>(inputs - 1);
  for (double& value : variances) value = std::sqrt(value);
  return {variances.begin(), variances.end()};
}

void run(const Arguments& arguments, const Context& context) {
  const std::string output = arguments.required("--out");
  if (!names_volume(output)) throw Error("{}: its name must end in .mgh, .mgz, .nii or .nii.gz", output);
  const SurfaceSmoothing smoothing(arguments, "--fwhm", "--niters");
  const GroupTarget target(
      context,
      {context, arguments.text("--target").value_or("fsaverage"),
       arguments.required(arguments.has("--trghemi") ? "--trghemi" : "--hemi"), arguments.text("--SUBJECTS_DIR")},
      arguments.text("--trgsurfreg").value_or(arguments.text("--surfreg").value_or("sphere.reg")),
      arguments.position("--cortex-only") >= arguments.position("--no-cortex-only"));
  const size_t count = target.sphere.vertices.size();
  std::vector<float> frames = stack(arguments, context, target);

  std::vector<u8> mask = target.cortex;
  if (!arguments.has("--no-prune")) {
    std::vector<u8> filled;
    prune(filled, frames, count);
    zero_outside(filled, frames);
    prune(mask, frames, count);
  }
  if (std::ranges::any_of(std::array{"", "-norm", "-norm1", "-norm2"},
                          [&](const char* kind) { return arguments.has(format("--paired-diff{}", kind)); }))
    take_differences(arguments, frames, count);
  if (arguments.has("--mean") || arguments.has("--std"))
    frames = mean_or_deviation(frames, count, arguments.has("--std"));
  smoothing.apply(context, target.files, mask, frames, count);

  make_folders(folder_of(output));
  const bool reshaped = arguments.has("--reshape") || has_ending(output, ".nii") || has_ending(output, ".nii.gz");
  write_volume(context.files, output, maps_on(vertex_grid(count, reshaped), std::move(frames)));
  context.print("mris_preproc done");
}

}  // namespace

Command mris_preproc() {
  return {
      .name = "mris_preproc",
      .about = "Carries subjects' maps to a common subject and stacks them, a frame each, for mri_glmfit.",
      .syntax = {.options =
                     {option("--out|--o", "FILE", "The result"),
                      option("--target", "SUBJECT", "The common subject (fsaverage)"),
                      option("--hemi", "lh|rh", "The hemisphere"),
                      option("--srchemi", "lh|rh", "The subjects'"),
                      option("--trghemi", "lh|rh", "The target's"),
                      option("--s|--subject", "SUBJECT", "A subject; repeat it"),
                      option("--f", "FILE", "A list of subjects"),
                      option("--fsgd", "FILE", "The subjects of a group descriptor"),
                      option("--qdec", "FILE", "Those of a table's column fsid"),
                      option("--qdec-long", "FILE", "The same, as fsid.long.fsid-base"),
                      option("--meas", "NAME", "Each subject's surf/?h.NAME, such as thickness"),
                      option("--cache-in", "NAME", "A result of recon-all -qcache, such as thickness.fwhm10.fsaverage"),
                      option("--is|--isp", "FILE", "One subject's map; repeat it in the subjects' order"),
                      option("--measdir|--surfdir", "NAME", "The folder of --meas and --cache-in (surf)"),
                      option("--surfreg", "NAME", "The registered spheres (sphere.reg)"),
                      option("--srcsurfreg", "NAME", "The subjects'"),
                      option("--trgsurfreg", "NAME", "The target's"),
                      flag("--jac", "Keep the total (the default for area and volume)"),
                      flag("--no-jac", "Do not"),
                      option("--fwhm|--fwhm-targ", "MM", "Smooth on the target"),
                      option("--fwhm-src", "MM", "Smooth on each subject"),
                      option("--niters|--niters-targ", "STEPS", "Smooth on the target in so many steps"),
                      option("--niters-src", "STEPS", "The same on each subject"),
                      flag("--cortex-only|--smooth-cortex-only", "Keep and smooth only the cortex (the default)"),
                      flag("--no-cortex-only|--no-smooth-cortex-only", "Keep the medial wall too"),
                      flag("--no-prune", "Keep vertices that are zero in some input"),
                      flag("--paired-diff", "The first input minus the second, the third minus the fourth, and so on"),
                      flag("--paired-diff-norm", "The same, divided by the pair's mean"),
                      flag("--paired-diff-norm1", "The same, divided by the first"),
                      flag("--paired-diff-norm2", "The same, divided by the second"),
                      flag("--mean", "Write only the mean"),
                      flag("--std", "Write only the standard deviation"),
                      flag("--reshape", "Write rows of at most 32,767 vertices (the default for NIfTI)"),
                      option("--SUBJECTS_DIR", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                      no_effect("--srcfmt|--tmpdir|--log", "WORD"),
                      no_effect("--nolog|--no-hash|--cleanup|--nocleanup|--mgz|--mgh|--debug"),
                      refused("--iv|--ivp|--projfrac|--projfrac-max|--projfrac-avg",
                              "volumes are not sampled; give surface maps with --is"),
                      refused("--xhemi|--xhemi-only|--dual-hemi", "there is no registration between hemispheres"),
                      refused("--area", "use --meas area or --meas area.pial"),
                      refused("--cache-out|--cache-out-only|--cache-out-update", "use recon-all -qcache")}},
      .run = run};
}

}  // namespace gyrus::commands
