#include "pipeline/recon_all.h"

#include <unistd.h>

#include "cli/installation.h"
#include "io/head_files.h"
#include "pipeline/closing.h"
#include "pipeline/edits.h"
#include "pipeline/expert_options.h"
#include "pipeline/import.h"
#include "pipeline/runner.h"
#include "pipeline/selection.h"
#include "pipeline/subject_lock.h"
#include "report/subject_figures.h"

namespace gyrus {
namespace {

std::string folder_of_subject(const Arguments& arguments, const Context& context) {
  const std::string name = arguments.required("-s");
  std::string folder =
      real_path(name.starts_with('/') ? name : context.subjects_folder(arguments.text("-sd")) + "/" + name);
  if (file_name_of(folder).starts_with('-'))
    throw Error("the subject's name '{}' would be read as a flag; choose one without the dash in front",
                file_name_of(folder));
  if (folder.find_first_of("\r\n") != std::string::npos || split(name, "/.").empty())
    throw Error("'{}' cannot be a subject's name; choose another", name);
  if (!arguments.has("-i") && !context.files.exists(folder))
    throw Error("{}: there is no such subject; give its scan with -i", folder);
  return folder;
}

std::string kept_expert_path(const std::string& folder) { return folder + "/scripts/expert-options"; }

/// The file to use, if any. The one that the subject keeps serves every later run.
std::optional<std::string> expert_path(const Arguments& arguments, const Files& files, const std::string& folder) {
  const std::string kept = kept_expert_path(folder);
  const bool has_kept = files.exists(kept) && !arguments.has("-xopts-clean");
  const auto given = arguments.text("-expert");
  if (given && has_kept && !arguments.has("-xopts-overwrite") && *files.read(*given) != *files.read(kept))
    throw Error("{}: this subject already has other expert options; add -xopts-overwrite to replace them", kept);
  return given || !has_kept ? given : kept;
}

QcacheChoices qcache_choices(const Arguments& arguments, const Context& context, const std::string& folder) {
  QcacheChoices choices;
  if (!arguments.has("-qcache")) return choices;
  choices.target = arguments.text("-target").value_or(choices.target);
  context.subject_folder(choices.target);
  choices.only_cortex = arguments.position("-smooth-cortex-only") >= arguments.position("-no-smooth-cortex-only");
  if (!arguments.all_numbers("-fwhm").empty()) choices.widths = arguments.all("-fwhm");
  if (arguments.has("-measure")) {
    choices.measures = arguments.all("-measure");
  } else if (context.files.exists(folder + "/surf/lh.thickness") && !arguments.has("-all") &&
             !arguments.has("-autorecon3")) {
    // Older versions of FreeSurfer did not make them all.
    std::erase_if(choices.measures, [&](const std::string& name) {
      const bool missing = !context.files.exists(folder + "/surf/lh." + name);
      if (missing) context.warn("-qcache leaves out {}, which this subject lacks", name);
      return missing;
    });
  }
  return choices;
}

/// Whether the subject has a file that FreeSurfer's folders and older ones lack, or one of the blank-separated flags
/// is about to make it.
bool has_or_gets(const Arguments& arguments, const Files& files, const std::string& path, std::string_view flags) {
  return files.exists(path) ||
         std::ranges::any_of(split(flags), [&](const std::string& name) { return arguments.has(name); });
}

/// Every step that the subject could have.
std::vector<Step> table_of(const Arguments& arguments, const Context& context, const std::string& folder,
                           const Edits& edits) {
  const Files& files = context.files;
  const StageChoices choices{
      .atlas_only = arguments.has("-atlas-only"),
      .crop_to_256 = arguments.has("-cw256"),
      .keep_resolution = arguments.has("-hires"),
      .mprage = arguments.position("-mprage") >= arguments.position("-nomprage"),
      .check_talairach = arguments.position("-tal-check") >= arguments.position("-notal-check"),
      .control_points = edits.has("tmp/control.dat"),
      .pial_edits = edits.has("mri/brain.finalsurfs.manedit.mgz"),
      .has_head_size = has_or_gets(arguments, files, format("{}/{}", folder, head_size_file),
                                   "-all -autorecon1 -findhead -nuintensitycor -talairach -skullstrip"),
      .has_network_labels =
          !arguments.has("-atlas-only") && has_or_gets(arguments, files, folder + "/mri/aseg.network.mgz",
                                                       "-all -autorecon2 -autorecon2-volonly -netlabel"),
      .big_ventricles = arguments.position("-bigventricles") > arguments.position("-nobigventricles"),
      .cut_dura = arguments.position("-gcut") > arguments.position("-nogcut"),
      .preflood_percent =
          arguments.has("-wsthresh") ? std::optional(arguments.number_in("-wsthresh", 25, 0, 100)) : std::nullopt,
      .qcache = qcache_choices(arguments, context, folder)};
  std::vector<Step> table = make_steps(all_stages(choices), folder, {"lh", "rh"});
  table.insert(table.begin(), averaging_step(arguments.all("-i").size(), files, folder));
  if (const auto path = expert_path(arguments, files, folder))
    files.decode(*path, [&](std::string_view text) { add_expert_options(text, table); });
  return table;
}

void prepare_folder(const Arguments& arguments, const Files& files, const std::string& folder) {
  for (const std::string& part : split("label mri/orig mri/transforms scripts stats surf tmp touch trash"))
    make_folders(format("{}/{}", folder, part));
  // Other programs look for it there. This fails, as it should, if the name is taken or the folder is read-only.
  if (files.exists(installed_fsaverage()))
    std::ignore = symlink(installed_fsaverage().c_str(), (folder_of(folder) + "/fsaverage").c_str());
  if (chosen_hemisphere(arguments).empty()) remove_abandoned_files(folder);
  if (const auto path = arguments.text("-expert")) {
    files.write(kept_expert_path(folder), *files.read(*path));
  } else if (arguments.has("-xopts-clean")) {
    std::rename(kept_expert_path(folder).c_str(), (folder + "/trash/expert-options").c_str());
  }
}

void run(const Arguments& arguments, const Context& given_context) {
  const std::string folder = folder_of_subject(arguments, given_context);
  Context context = given_context;
  context.default_subjects_folder = folder_of(folder);
  const bool force = arguments.has("-force");
  const bool only_print = arguments.has("-dontrun");
  const std::string hemisphere = chosen_hemisphere(arguments);

  // A subject is locked before its files are judged, but none is made for a command that is refused.
  std::optional<SubjectLock> lock;
  const auto take_lock = [&] {
    if (!lock && !only_print && !arguments.has("-no-isrunning"))
      lock.emplace(folder, arguments.has("-autorecon-hemi") || arguments.has("-hemi") ? hemisphere : "lh+rh");
  };
  if (context.files.exists(folder)) take_lock();
  std::vector<Step> imports = import_steps(arguments.all("-i"), context.files, folder, force);
  Edits edits(arguments, context, folder);
  const std::vector<Step> table = table_of(arguments, context, folder, edits);
  std::vector<Step> steps = chosen_steps(arguments, context, folder, std::move(imports), table);
  Journal journal(context.files, folder, context.on_cuda);
  edits.protect(steps, journal);
  if (only_print) {
    for (const Step& step : steps) context.print("{}", command_line_of(step, context.on_cuda));
    return;
  }
  if (!force) edits.refuse_to_replace_others(steps, journal);

  const std::string device = context.device().name();
  take_lock();
  prepare_folder(arguments, context.files, folder);
  edits.before_run();
  const bool as_guest = !force && was_run_by_freesurfer(folder);
  RunLog log({folder, arguments.words(), device, arguments.has("-autorecon-hemi") ? "-" + hemisphere : "",
              as_guest ? ".gyrus" : "", arguments.text("-log").value_or(""), arguments.text("-status").value_or(""),
              arguments.text("-done").value_or("")});
  const bool with_report = !arguments.has("-noreport");
  try {
    run_steps(steps, context, journal, log,
              {.redo = force, .own_markers = !as_guest, .side_by_side = !arguments.has("-no-parallel")});
  } catch (const Error&) {
    if (with_report) leave_report(context, folder);
    throw;
  }
  edits.after_run();
  if (std::ranges::count(steps, "aparc2aseg", &Step::flag) > 0) date_aseg_last(folder);
  if (const bool worked = log.write_times() || !journal.changed().empty();
      with_report && (worked || !context.files.exists(folder + "/" + report_name))) {
    if (const auto cause = leave_report(context, folder)) context.warn("{} is not renewed: {}", report_name, *cause);
  }
  if (const auto flags = outdated_stages(table, steps, journal, context.files); !flags.empty())
    context.warn("The results of {} and of what follows are now out of date; -all renews them", join(flags, " "));
  context.print("{}", log.succeeded());
  if (const auto path = arguments.text("-notify")) write_now(*path, "");
}

std::vector<Option> options() {
  std::vector<Option> table{
      option("-s|-subjid|-subject|-sid", "NAME", "The subject"),
      option("-sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
      option("-i", "SCAN",
             "A T1-weighted scan: a volume, a DICOM folder or one of its files. Repeat it to average several"),
      flag("-use-cuda|-use-gpu", "Run on the GPU"),
      flag("-force", "Also run stages that are up to date, and replace files that gyrus did not write. Edits stay"),
      flag("-hires|-cm", "Keep voxels that are finer than 1 mm"),
      flag("-cw256", "256 voxels a side, even with -hires. At 1 mm that is always so"),
      flag("-3T", "Fit the bias field over 50 mm, as suits 3 T (the default)"),
      flag("-mprage", "Let the normalisation take darker white matter, as suits MPRAGE (the default)"),
      flag("-nomprage", "Do not"),
      flag("-tal-check", "Stop if the scan does not look like a T1-weighted head (the default)"),
      flag("-notal-check", "Go on"),
      flag("-bigventricles", "Let the atlas's ventricles stretch further. The network needs no such help"),
      flag("-nobigventricles", "Undo -bigventricles (the default)"),
      option("-wsthresh", "PERCENT", "The watershed's preflooding; more keeps more in the brain mask (25)"),
      flag("-gcut", "Cut the brain mask close to the cortex, to remove dura"),
      flag("-nogcut", "Undo -gcut (the default)"),
      flag("-atlas-only", "Label with the atlas alone, without the network"),
      option("-measure", "NAME", "For -qcache, a file surf/?h.NAME instead of the usual ten; repeat it"),
      option("-fwhm", "MM", "For -qcache, a width instead of 0, 5, 10, 15, 20 and 25; repeat it"),
      option("-target", "SUBJECT", "For -qcache, the common subject (fsaverage)"),
      flag("-smooth-cortex-only", "Let -qcache keep and smooth only the cortex (the default)"),
      flag("-no-smooth-cortex-only", "Keep the medial wall too"),
      option("-expert", "FILE", "Lines of a command's name and further flags for it; kept as scripts/expert-options"),
      flag("-xopts-use", "Use the kept expert options (the default)"),
      flag("-xopts-overwrite", "Let -expert replace them"),
      flag("-xopts-clean", "Move them to trash/"),
      flag("-noreport", "Do not draw the subject's page, report.html"),
      flag("-dontrun", "Only print the commands"),
      flag("-no-isrunning", "Do not lock the subject"),
      option("-log", "FILE", "The log (scripts/recon-all.log)"),
      option("-status", "FILE", "The status log (scripts/recon-all-status.log)"),
      option("-done", "FILE", "The file that marks the end (scripts/recon-all.done)"),
      option("-notify", "FILE", "Make this file after a success"),
      flag("-parallel", "Work on both hemispheres at once (the default)"),
      flag("-no-parallel|-noparallel", "Run one stage at a time, which takes less memory and profiles more cleanly"),
      flag("-noT2pial|-noFLAIRpial", "Use no second contrast (the default)"),
      refused("-T2|-FLAIR|-T2pial|-FLAIRpial", "only T1-weighted scans are used"),
      refused("-base|-tp|-long", "there is no longitudinal processing"),
  };
  for (const auto& more : {selection_options(all_stages({})), edit_options()})
    table.insert(table.end(), more.begin(), more.end());
  return table;
}

}  // namespace

Command recon_all_command() {
  return {.name = "recon-all",
          .about =
              "Reconstructs a T1-weighted scan into a FreeSurfer subject folder.\n\nFor example: recon-all -i "
              "T1.nii.gz -s bert -all -use-cuda\n\nStages whose results are up to date are skipped, so the same "
              "command resumes a run that was cut short, or follows up on edits.",
          .syntax = {.options = options()},
          .run = run};
}

}  // namespace gyrus
