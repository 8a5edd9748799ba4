#include "pipeline/selection.h"

#include <algorithm>
#include <set>

#include "io/path.h"

namespace gyrus {
namespace {

struct Group {
  std::string_view names, help;
  /// The parts that it draws on, and within them its first and last stage, if it has not all.
  std::string_view parts, first, last;

  std::string name() const { return std::string(names.substr(0, names.find('|'))); }
};

constexpr std::array groups{
    Group{"-all|-autorecon-all", "Run every stage", "123"},
    Group{"-autorecon1", "From conforming to the skull strip", "1"},
    Group{"-autorecon2", "From the atlas stages to the first white surface and its inflation", "2"},
    Group{"-autorecon3", "From the sphere to the statistics", "3"},
    Group{"-autorecon2-cp|-autorecon2-noaseg", "-autorecon2 from the second normalisation on: for control points", "2",
          "normalization2"},
    Group{"-autorecon2-wm", "-autorecon2 from the fill on: for edits to wm.mgz", "2", "fill"},
    Group{"-autorecon2-volonly", "-autorecon2 up to the fill", "2", "", "fill"},
    Group{"-autorecon2-perhemi", "The rest of -autorecon2", "2", "tessellate"},
};

/// FreeSurfer's stages whose atlases gyrus lacks, and others that it never runs. Scripts may turn them off.
constexpr std::string_view absent_stages = "cortparc2 parcstats2 cortparc3 parcstats3 balabels";

bool is_in(const Group& group, const std::vector<Step>& table, size_t index) {
  const auto has = [](std::span<const Step> steps, std::string_view flag) {
    return flag.empty() || std::ranges::count(steps, flag, &Step::flag) > 0;
  };
  return group.parts.find(static_cast<char>('0' + table[index].part)) != std::string_view::npos &&
         has(std::span(table).first(index + 1), group.first) && has(std::span(table).subspan(index), group.last);
}

/// Of the flags that name a step, the last decides.
std::vector<Step> asked_for(const Arguments& arguments, const std::vector<Step>& table) {
  const std::string hemisphere = chosen_hemisphere(arguments);
  std::vector<Step> steps;
  std::vector<std::string> from_masked_brain;
  for (size_t index = 0; index < table.size(); ++index) {
    const Step& step = table[index];
    int on = arguments.position("-" + step.flag);
    for (const Group& group : groups)
      on = is_in(group, table, index) ? std::max(on, arguments.position(group.name())) : on;
    if (!step.hemisphere.empty() && step.part > 0) on = std::max(on, arguments.position("-autorecon-hemi"));
    if (step.part > 0 && (step.flag == "maskbfs" || share_a_path(step.reads, from_masked_brain))) {
      from_masked_brain.insert(from_masked_brain.end(), step.writes.begin(), step.writes.end());
      on = std::max(on, arguments.position("-autorecon-pial"));
    }
    const bool follows = step.part == Stage::closing && !arguments.has("-no" + step.flag) &&
                         std::ranges::any_of(steps, [&](const Step& before) {
                           return share_a_path(before.writes, step.reads) || share_a_path(before.writes, step.may_read);
                         });
    const bool on_its_side = hemisphere.empty() || step.hemisphere.empty() || step.hemisphere == hemisphere;
    if (on_its_side && (follows || on > arguments.position("-no" + step.flag))) steps.push_back(step);
  }
  return steps;
}

/// Puts each on-demand step before the first that reads its results.
void add_demanded_steps(std::vector<Step>& steps, const Arguments& arguments, const std::vector<Step>& table) {
  for (const Step& step : table) {
    if (step.part != Stage::on_demand || arguments.has("-no" + step.flag) ||
        std::ranges::count(steps, step.flag, &Step::flag) > 0)
      continue;
    const auto needing =
        std::ranges::find_if(steps, [&](const Step& other) { return share_a_path(other.reads, step.writes); });
    if (needing != steps.end()) steps.insert(needing, step);
  }
}

/// With -noskullstrip and no mask from elsewhere, the scan is taken to be stripped already.
void stand_in_for_skull_strip(std::vector<Step>& steps, const Files& files, const std::string& folder) {
  const std::string mask = folder + "/mri/brainmask.mgz";
  const auto needing = std::ranges::find_if(
      steps, [&](const Step& step) { return share_a_path(step.reads, {mask}) || share_a_path(step.writes, {mask}); });
  if (needing == steps.end() || needing->flag == "skullstrip" || files.exists(mask)) return;
  const std::vector<Step> copies =
      make_steps({{"skullstrip", "Already Stripped", 1, "cp <mri/T1.mgz >mri/brainmask.auto.mgz"},
                  {"skullstrip", "Already Stripped", 1, "cp <mri/brainmask.auto.mgz >mri/brainmask.mgz"}},
                 folder, {});
  steps.insert(needing, copies.begin(), copies.end());
}

/// Also settles what each step may read. In a run on one hemisphere, drops the steps that must wait for the other.
std::vector<Step> with_inputs_checked(std::vector<Step> asked, const Context& context, const std::vector<Step>& table,
                                      const std::string& hemisphere) {
  std::set<std::string> made;
  const auto is_there = [&](const std::string& path) { return made.contains(path) || context.files.exists(path); };
  std::set<std::string> of_other_side;
  for (const Step& step : table) {
    const bool needs_other = std::ranges::any_of(step.reads, [&](auto& path) { return of_other_side.contains(path); });
    if (!hemisphere.empty() && (needs_other || (!step.hemisphere.empty() && step.hemisphere != hemisphere)))
      of_other_side.insert(step.writes.begin(), step.writes.end());
  }
  std::vector<Step> steps;
  for (Step& step : asked) {
    const auto missing = std::ranges::find_if_not(step.reads, is_there);
    if (missing != step.reads.end() && !of_other_side.contains(*missing))
      throw Error("{}: it is missing, and {} needs it; run the earlier stages first", *missing, step.full_title());
    if (missing != step.reads.end()) {
      context.print("# {} is left for a run on both hemispheres", step.full_title());
      continue;
    }
    std::ranges::copy_if(step.may_read, std::back_inserter(step.reads), is_there);
    for (const std::string& path : step.writes) made.insert({path, folder_of(path)});
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace

std::vector<Option> selection_options(const Stages& stages) {
  std::vector<Option> options;
  for (const Group& group : groups) options.push_back(flag(std::string(group.names), std::string(group.help)));
  options.insert(options.end(),
                 {flag("-autorecon-pial|-autorecon2-pial",
                       "All that is made from brain.finalsurfs.mgz: for edits to it or to the brain mask"),
                  option("-autorecon-hemi", "lh|rh", "The stages of one hemisphere; the other's may run beside them"),
                  option("-hemi", "lh|rh", "Of the chosen stages, leave out the other hemisphere's"),
                  flag("-lh-only", "-hemi lh"), flag("-rh-only", "-hemi rh")});
  std::set<std::string> seen;
  for (const Stage& stage : stages) {
    if (!seen.insert(stage.flag).second) continue;
    options.push_back(flag("-" + stage.flag, "Run the stage " + replace_all(stage.title, " ?h", "")));
    options.push_back(flag("-no" + stage.flag, "Leave it out"));
  }
  options.push_back(flag("-no" + join(split(absent_stages), "|-no"), "These stages are always left out"));
  options.push_back(
      refused("-" + join(split(absent_stages), "|-"), "gyrus lacks the Destrieux, DKT and Brodmann atlases"));
  return options;
}

std::string chosen_hemisphere(const Arguments& arguments) {
  std::set<std::string> named;
  for (const char* name : {"-hemi", "-autorecon-hemi"}) {
    const auto word = arguments.text(name);
    if (word && word != "lh" && word != "rh") throw Error("{} must be lh or rh, not '{}'", name, *word);
    if (word) named.insert(*word);
  }
  for (const char* side : {"lh", "rh"}) {
    if (arguments.has(format("-{}-only", side))) named.insert(side);
  }
  if (named.size() > 1) throw Error("the flags name both hemispheres; for both, name neither");
  return named.empty() ? "" : *named.begin();
}

std::vector<Step> chosen_steps(const Arguments& arguments, const Context& context, const std::string& subject_folder,
                               std::vector<Step> imports, const std::vector<Step>& table) {
  std::vector<Step> steps = asked_for(arguments, table);
  if (steps.empty() && !arguments.has("-i")) throw Error("there is nothing to do; add -all, or see --help");
  add_demanded_steps(steps, arguments, table);
  if (arguments.has("-noskullstrip")) stand_in_for_skull_strip(steps, context.files, subject_folder);
  imports.insert(imports.end(), steps.begin(), steps.end());
  return with_inputs_checked(std::move(imports), context, table, chosen_hemisphere(arguments));
}

std::vector<std::string> outdated_stages(const std::vector<Step>& table, const std::vector<Step>& done,
                                         Journal& journal, const Files& files) {
  const std::vector<std::string> changed = journal.changed();
  const std::vector<std::string> edited = journal.edited();
  const auto is_outdated = [&](const Step& step) {
    return share_a_path(step.reads, changed) ||
           (share_a_path(step.reads, edited) && !journal.is_up_to_date(step, journal.recipe_of(step)));
  };
  std::vector<std::string> flags;
  for (const Step& step : table) {
    const bool ran = std::ranges::count(done, step.writes, &Step::writes) > 0;
    if (!ran && step.words[0] != "cp" && files.exists(step.writes.at(0)) &&
        std::ranges::count(flags, "-" + step.flag) == 0 && is_outdated(step))
      flags.push_back("-" + step.flag);
  }
  return flags;
}

}  // namespace gyrus
