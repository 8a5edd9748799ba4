#include "pipeline/edits.h"

#include <algorithm>

namespace gyrus {
namespace {

/// A file that users may edit is a copy of an automatic one, or else one that they add.
struct Editable {
  const char *name, *automatic, *clean_flag;
};

constexpr std::array editables{
    Editable{"mri/transforms/talairach.xfm", "mri/transforms/talairach.auto.xfm", "-clean-tal"},
    Editable{"mri/brainmask.mgz", "mri/brainmask.auto.mgz", "-clean-bm"},
    Editable{"mri/aseg.presurf.mgz", "mri/aseg.auto.mgz", "-clean-aseg"},
    Editable{"mri/wm.mgz", "mri/wm.auto.mgz", "-clean-wm"},
    Editable{"mri/filled.mgz", "mri/filled.auto.mgz", "-clean-filled"},
    Editable{"tmp/control.dat", nullptr, "-clean-cp"},
    Editable{"mri/brain.finalsurfs.manedit.mgz", nullptr, "-clean-bfse"},
};

auto find_writer(std::vector<Step>& steps, const std::string& path) {
  return std::ranges::find_if(steps, [&](const Step& step) { return share_a_path(step.writes, {path}); });
}

}  // namespace

std::vector<Option> edit_options() {
  std::vector<Option> options{flag("-clean", "Move all edited files to trash/ as their stages run")};
  for (const Editable& file : editables) options.push_back(flag(file.clean_flag, format("Only {}", file.name)));
  return options;
}

Edits::Edits(const Arguments& arguments, const Context& context, std::string subject_folder)
    : arguments_(arguments), context_(context), folder_(std::move(subject_folder)) {
  for (const Editable& file : editables) {
    if (file.automatic == nullptr && is_cleaned(file.clean_flag) && has(file.name))
      to_trash_.push_back(folder_ + "/" + file.name);
  }
}

bool Edits::has(const std::string& name) const {
  return context_.files.exists(folder_ + "/" + name) && !share_a_path(to_trash_, {folder_ + "/" + name});
}

void Edits::protect(std::vector<Step>& steps, Journal& journal) {
  for (const Editable& file : editables) {
    if (file.automatic != nullptr && has(file.name))
      protect_one(file.name, folder_ + "/" + file.automatic, file.clean_flag, steps, journal);
  }
}

void Edits::protect_one(const std::string& name, const std::string& automatic, const std::string& clean_flag,
                        std::vector<Step>& steps, Journal& journal) {
  const std::string path = folder_ + "/" + name;
  // The automatic volume that was edited. It stays until the edits are safely on the new one, so a kill loses none.
  const std::string base = without_ending(path) + ".before-edits.mgz";
  const auto copying = find_writer(steps, path);
  if (copying == steps.end() && find_writer(steps, automatic) == steps.end()) return;
  if (copying != steps.end()) spent_.push_back(base);
  if (journal.digest_of(path) == journal.digest_of(automatic) || journal.holds_ours(path, automatic)) return;
  if (copying != steps.end() && is_cleaned(clean_flag)) {
    to_trash_.push_back(path);
    copying->always_runs = true;
    return;
  }

  const bool has_base = context_.files.exists(base);
  const bool carries = path.ends_with(".mgz") && (has_base || context_.files.exists(automatic));
  if (copying != steps.end()) {
    context_.print("# {}: {}; {} discards them", name,
                   carries ? "its edits are kept" : "it is kept whole, with any edits", clean_flag);
    if (carries) {
      copying->words = {"mri_keep_edits", base, automatic, path};
      copying->reads = {base, automatic, path};
      copying->always_runs = true;
      carried_.push_back(path);
    } else {
      steps.erase(copying);
    }
  }
  if (carries && !has_base) {
    steps.insert(steps.begin(), {.title = "Note Edits",
                                 .words = {"cp", automatic, base},
                                 .reads = {automatic},
                                 .writes = {base},
                                 .always_runs = true});
  }
}

void Edits::refuse_to_replace_others(const std::vector<Step>& steps, Journal& journal) const {
  for (const Step& step : steps) {
    if (share_a_path(step.writes, carried_) || share_a_path(step.writes, to_trash_)) continue;
    for (const std::string& path : step.writes) {
      if (!context_.files.exists(path) || journal.holds_ours(path, path)) continue;
      // An unedited copy that a user put back.
      if (step.words[0] == "cp" && journal.holds_ours(path, step.reads[0])) continue;
      throw Error("{}: {}, and {} would replace it; work on a copy of {}, or add -force", path,
                  journal.knows(path) ? "it has changed since gyrus wrote it" : "gyrus did not write it",
                  step.full_title(), file_name_of(folder_));
    }
  }
}

void Edits::before_run() const {
  for (const std::string& path : to_trash_) {
    std::string target;
    for (int copy = 1; target.empty() || context_.files.exists(target); ++copy)
      target = format("{}/trash/{}.{}", folder_, copy, file_name_of(path));
    if (std::rename(path.c_str(), target.c_str()) != 0) throw cannot_write(target);
    context_.print("{}: moved to {}", path, target);
  }
}

void Edits::after_run() const {
  for (const std::string& path : spent_) std::remove(path.c_str());
}

}  // namespace gyrus
