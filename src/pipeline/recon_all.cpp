#include "pipeline/recon_all.h"

#include <algorithm>
#include <set>

#include "io/path.h"
#include "io/volume_file.h"
#include "pipeline/runner.h"

namespace gyrus {
namespace {

std::string run_path(const std::string& folder, size_t index, const std::string& ending = ".mgz") {
  return format("{}/mri/orig/{:03}{}", folder, index + 1, ending);
}

std::vector<Step> import_steps(const std::vector<std::string>& scans, const std::string& folder) {
  std::vector<Step> steps;
  for (size_t index = 0; index < scans.size(); ++index) {
    const std::string scan = absolute_path(scans[index]);
    const std::string run = run_path(folder, index);
    steps.push_back({.title = "Import", .words = {"mri_convert", scan, run}, .reads = {scan}, .writes = {run}});
  }
  return steps;
}

/// Makes rawavg.mgz. It is not a row of the table because its line depends on the number of runs.
Step averaging_step(size_t run_count, const std::string& folder) {
  const std::string average = folder + "/mri/rawavg.mgz";
  Step step{.flag = "motioncor", .title = "MotionCor", .part = 1, .writes = {average}};
  for (size_t index = 0; index < std::max<size_t>(run_count, 1); ++index) step.reads.push_back(run_path(folder, index));
  if (run_count <= 1) {
    step.words = {"cp", step.reads[0], average};
    return step;
  }
  step.words =
      split("mri_robust_template --average 1 --satit --inittp 1 --fixtp --noit --iscale --subsample 200 --template");
  step.words.insert(step.words.end(), {average, "--mov"});
  step.words.insert(step.words.end(), step.reads.begin(), step.reads.end());
  for (const auto& [flag, ending] : {std::pair{"--iscaleout", "-iscale.txt"}, std::pair{"--lta", ".lta"}}) {
    step.words.emplace_back(flag);
    for (size_t index = 0; index < run_count; ++index)
      step.words.push_back(step.writes.emplace_back(run_path(folder, index, ending)));
  }
  return step;
}

/// Of the flags that name the step, the last decides.
bool is_chosen(const Step& step, const Arguments& arguments) {
  const int on = std::max({arguments.position("-all"), arguments.position(format("-autorecon{}", step.part)),
                           arguments.position("-" + step.flag)});
  return on > arguments.position("-no" + step.flag);
}

std::vector<Step> chosen_steps(const Arguments& arguments, const Context& context, const std::string& folder) {
  const auto scans = arguments.all("-i");
  size_t run_count = scans.size();
  while (scans.empty() && context.files.exists(run_path(folder, run_count))) ++run_count;
  const auto hemisphere = arguments.text("-hemi");
  if (hemisphere && hemisphere != "lh" && hemisphere != "rh")
    throw Error("-hemi must be lh or rh, not '{}'", *hemisphere);

  const StageChoices choices{.atlas_only = arguments.has("-atlas-only"), .crop_to_256 = arguments.has("-cw256")};
  std::vector<Step> stages =
      make_steps(all_stages(choices), folder, hemisphere ? std::vector{*hemisphere} : split("lh rh"));
  stages.insert(stages.begin(), averaging_step(run_count, folder));
  std::vector<Step> steps = import_steps(scans, folder);
  std::ranges::copy_if(stages, std::back_inserter(steps), [&](const Step& step) { return is_chosen(step, arguments); });
  if (steps.empty()) throw Error("there is nothing to do; add -all, or see --help");
  return steps;
}

void check_inputs(const std::vector<Step>& steps, const Files& files) {
  std::set<std::string> made;
  for (const Step& step : steps) {
    for (const std::string& path : step.reads) {
      if (!made.contains(path) && !files.exists(path))
        throw Error("{}: it is missing, and {} needs it; run the earlier stages first", path, step.full_title());
    }
    for (const std::string& path : step.writes) made.insert({path, folder_of(path)});
  }
}

void check_scans(const std::vector<std::string>& scans, const std::string& folder, const Files& files) {
  if (scans.empty() && !files.exists(folder))
    throw Error("{}: there is no such subject; give its scan with -i", folder);
  if (!scans.empty() && files.exists(run_path(folder, 0)))
    throw Error("{}: this subject already has its scan; leave out -i to go on with it, or choose another name", folder);
  for (const std::string& scan : scans) {
    if (const int frames = read_volume(files, scan).frames; frames != 1)
      throw Error("{}: it has {} frames; pick the T1 image with mri_convert --frame", scan, frames);
  }
}

void run(const Arguments& arguments, const Context& given_context) {
  const std::string folder =
      real_path(given_context.subjects_folder(arguments.text("-sd")) + "/" + arguments.required("-s"));
  Context context = given_context;
  context.default_subjects_folder = folder_of(folder);
  if (file_name_of(folder).starts_with('-'))
    throw Error("the subject's name '{}' would be read as a flag; choose one without the dash in front",
                file_name_of(folder));
  check_scans(arguments.all("-i"), folder, context.files);
  const std::vector<Step> steps = chosen_steps(arguments, context, folder);
  check_inputs(steps, context.files);
  if (arguments.has("-dontrun")) {
    for (const Step& step : steps) context.print("{}", command_line_of(step, context.on_cuda));
    return;
  }

  const std::string device = context.device().name();
  for (const std::string& part : split("label mri/orig mri/transforms scripts stats surf tmp touch trash"))
    make_folders(format("{}/{}", folder, part));
  RunLog log({folder, arguments.words(), device, !arguments.has("-no-isrunning"), arguments.text("-log").value_or(""),
              arguments.text("-status").value_or(""), arguments.text("-done").value_or("")});
  run_steps(steps, context, log);
}

std::vector<Option> options() {
  std::vector<Option> table{
      option("-s|-subjid|-subject|-sid", "NAME", "The subject"),
      option("-sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
      option("-i", "SCAN", "A T1-weighted scan to start a new subject from; repeat it to average several"),
      flag("-all|-autorecon-all", "Run every stage"),
      flag("-autorecon1", "From conforming to the skull strip"),
      flag("-autorecon2", "From the atlas stages to the first white surface and its inflation"),
      flag("-autorecon3", "From the sphere to the statistics"),
      flag("-use-cuda|-use-gpu", "Run on the GPU"),
      option("-hemi", "lh|rh", "Run the surface stages for one hemisphere"),
      flag("-atlas-only", "Label with the atlas alone, without the network"),
      flag("-cw256", "Crop a large field of view to 256 mm"),
      flag("-dontrun", "Only print the commands"),
      flag("-no-isrunning", "Do not lock the subject"),
      option("-log", "FILE", "The log (scripts/recon-all.log)"),
      option("-status", "FILE", "The status log (scripts/recon-all-status.log)"),
      option("-done", "FILE", "The file that marks the end (scripts/recon-all.done)"),
      no_effect("-parallel"),
      refused("-T2|-FLAIR|-T2pial|-FLAIRpial", "only T1-weighted scans are used"),
      refused("-base|-tp|-long", "there is no longitudinal processing"),
  };
  std::set<std::string> seen;
  for (const Stage& stage : all_stages({})) {
    if (!seen.insert(stage.flag).second) continue;
    table.push_back(flag("-" + stage.flag, "Run the stage " + stage.title));
    table.push_back(flag("-no" + stage.flag, "Leave it out"));
  }
  return table;
}

}  // namespace

Command recon_all_command() {
  return {.name = "recon-all",
          .about =
              "Reconstructs a T1-weighted scan into a FreeSurfer subject folder.\n\nFor example: recon-all -i "
              "T1.nii.gz -s bert -all -use-cuda",
          .syntax = {.options = options()},
          .run = run};
}

}  // namespace gyrus
