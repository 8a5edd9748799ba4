#include "cohort/sessions.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.h"
#include "io/path.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;

std::set<std::string> names_in(const std::string& folder, const std::string& prefix) {
  std::set<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (const std::string name = entry.path().filename(); name.starts_with(prefix)) names.insert(name);
  }
  if (error) throw Error("{}: cannot read this folder: {}", folder, error.message());
  return names;
}

std::set<std::string> folders_in(const std::string& folder, const std::string& prefix) {
  std::set<std::string> names = names_in(folder, prefix);
  std::error_code ignored;
  std::erase_if(names, [&](const std::string& name) { return !fs::is_directory(fs::path(folder) / name, ignored); });
  return names;
}

bool has_label(const std::string& name, const std::string& label) {
  return name == label || (!name.empty() && name.substr(name.find('-') + 1) == label);
}

bool is_selected(const std::string& name, const std::vector<std::string>& labels) {
  return labels.empty() ||
         std::ranges::any_of(labels, [&](const std::string& label) { return has_label(name, label); });
}

bool has_entities(const std::vector<std::string>& parts, const std::vector<std::string>& wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& entity) {
    if (!entity.ends_with('-')) return std::ranges::count(parts, entity) > 0;
    return std::ranges::none_of(parts, [&](const std::string& part) { return part.starts_with(entity); });
  });
}

void add_scans(Session& session, const std::string& anat, const std::vector<std::string>& entities) {
  if (!fs::exists(anat)) return;
  // By what the names say but for the run, and then by run. Of a packed and an unpacked copy, the first stays.
  std::map<std::string, std::map<std::pair<int, std::string>, std::string>> kinds;
  for (const std::string& name : names_in(anat, "sub-")) {
    if (!has_ending(name, "_t1w.nii") && !has_ending(name, "_t1w.nii.gz")) continue;
    std::vector<std::string> parts = split(without_ending(name), "_");
    if (!has_entities(parts, entities) || !(has_entities(parts, {"part-"}) || has_entities(parts, {"part-mag"})))
      continue;
    parts.pop_back();
    std::string run;
    if (const auto part = std::ranges::find_if(parts, [](const auto& p) { return p.starts_with("run-"); });
        part != parts.end()) {
      run = part->substr(4);
      parts.erase(part);
    }
    kinds[join(parts, "_")].emplace(std::pair{parse_integer(run).value_or(0), run}, format("{}/{}", anat, name));
  }
  std::vector<std::string> names;
  for (const auto& [kind, runs] : kinds) {
    names.push_back(kind);
    for (const auto& [run, path] : runs) session.scans.push_back(path);
  }
  if (kinds.size() > 1) {
    throw Error("its T1-weighted scans differ by more than the run ({}), so they are not averaged; pick with --select",
                join(names, ", "));
  }
}

void check_found(const std::vector<Session>& sessions, std::string Session::* name,
                 const std::vector<std::string>& labels, const char* kind) {
  for (const std::string& label : labels) {
    if (std::ranges::none_of(sessions, [&](const Session& found) { return has_label(found.*name, label); }))
      throw Error("it has no {} '{}'", kind, label);
  }
}

}  // namespace

std::vector<Session> find_sessions(const std::string& data_set, const Selection& selection) {
  std::vector<Session> sessions;
  for (const std::string& participant : folders_in(data_set, "sub-")) {
    if (!is_selected(participant, selection.participants)) continue;
    const fs::path folder = fs::path(data_set) / participant;
    std::set<std::string> names = folders_in(folder, "ses-");
    if (names.empty() || fs::exists(folder / "anat")) names.insert("");
    for (const std::string& name : names) {
      if (!is_selected(name, selection.sessions)) continue;
      Session& session = sessions.emplace_back(Session{participant, name});
      try {
        add_scans(session, folder / name / "anat", selection.entities);
      } catch (const std::exception& error) {
        session.problem = error.what();
      }
    }
  }
  about(data_set, [&] {
    check_found(sessions, &Session::participant, selection.participants, "participant");
    check_found(sessions, &Session::session, selection.sessions, "session");
  });
  return sessions;
}

std::vector<Session> find_subjects(const std::string& subjects_folder) {
  std::vector<Session> subjects;
  for (const std::string& name : folders_in(subjects_folder, "")) {
    const fs::path folder = fs::path(subjects_folder) / name;
    std::error_code ignored;
    if (name.starts_with("fsaverage") ||
        !(fs::exists(folder / "mri", ignored) || fs::exists(folder / "scripts", ignored)))
      continue;
    const size_t cut = name.starts_with("sub-") ? name.find("_ses-") : std::string::npos;
    subjects.push_back({name.substr(0, cut), cut == std::string::npos ? "" : name.substr(cut + 1)});
  }
  return subjects;
}

}  // namespace gyrus
