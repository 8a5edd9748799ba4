#include <nlohmann/json.hpp>
#include <set>

#include "cli/head_sizes.h"
#include "cohort/cohort.h"
#include "cohort/commands.h"
#include "cohort/descriptor.h"
#include "cohort/workers.h"
#include "io/fsgd_file.h"
#include "io/path.h"
#include "pipeline/recon_all.h"

namespace gyrus {
namespace {

std::string first_name(const Option& option) { return split(option.names, "|")[0]; }

/// recon-all's, but for those that name one subject's files or choose the device.
std::vector<Option> passed_options() {
  const auto own = split("-s -sd -i -use-cuda -dontrun -log -status -done -notify");
  std::vector<Option> options = recon_all_command().syntax.options;
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(own, first_name(option)) > 0; });
  return options;
}

/// In the order given, since some undo others.
std::vector<std::string> passed_flags(const Arguments& arguments) {
  std::map<int, Option> used;
  for (const Option& option : passed_options()) {
    if (arguments.has(first_name(option))) used[arguments.position(first_name(option))] = option;
  }
  const auto chooses_part = [](const auto& use) { return first_name(use.second).starts_with("-autorecon"); };
  std::vector<std::string> flags;
  if (std::ranges::none_of(used, chooses_part)) flags.emplace_back("-all");
  for (const auto& [position, option] : used) {
    flags.push_back(first_name(option));
    for (size_t k = 0; k < split(option.values).size(); ++k) flags.push_back(arguments.required(first_name(option), k));
  }
  return flags;
}

std::vector<Session> chosen_sessions(const Arguments& arguments, const Context& context, const std::string& data_set) {
  Selection selection{arguments.all("--participant_label"), arguments.all("--session_label"),
                      arguments.all("--select")};
  if (const auto label = arguments.text("--acquisition_label")) selection.entities.push_back("acq-" + *label);
  std::vector<Session> sessions = find_sessions(data_set, selection);
  const auto is_empty = [](const Session& session) { return session.scans.empty() && session.problem.empty(); };
  if (std::ranges::all_of(sessions, is_empty))
    throw Error("{}: no scan sub-*/[ses-*/]anat/*_T1w.nii[.gz] was found or selected in it", data_set);
  for (const Session& session : sessions) {
    if (is_empty(session)) context.warn("{} has no T1-weighted scan, and is passed over.", session.subject());
  }
  std::erase_if(sessions, is_empty);
  return sessions;
}

std::string json_text(const nlohmann::json& value) {
  return value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void describe_output(const Files& files, const std::string& folder) {
  const std::string path = folder + "/dataset_description.json";
  if (files.exists(path)) return;
  files.write(path, json_text({{"Name", "gyrus reconstructions"},
                               {"BIDSVersion", "1.9.0"},
                               {"DatasetType", "derivative"},
                               {"GeneratedBy", nlohmann::json::array({{{"Name", "gyrus"}, {"Version", version()}}})}}));
  files.flush();
}

void list_sessions(const Context& context, const std::vector<Session>& sessions) {
  auto list = nlohmann::json::array();
  for (const Session& session : sessions)
    list.push_back({{"subject", session.subject()}, {"participant", session.participant}, {"scans", session.scans}});
  context.write_output(json_text(list));
}

void run_participants(const Arguments& arguments, const Context& context, const std::vector<Session>& sessions,
                      const std::string& folder) {
  Resources resources = machine_resources(!arguments.has("--cpu"));
  if (arguments.has("-use-cuda") && resources.gpus.empty())
    throw Error("-use-cuda needs a usable GPU, and no --cpu; leave it out to allow the CPU");
  if (resources.gpus.empty() && !arguments.has("--cpu")) context.print("No usable GPU was found, so the CPU is used.");
  for (const char* name : {"--threads", "--n_cpus"}) {
    if (arguments.has(name)) resources.cores = arguments.integer_in(name, 0, 1, 4096);
  }
  if (arguments.has("--jobs")) resources.jobs = arguments.integer_in("--jobs", 0, 1, 4096);
  if (arguments.has("--mem_mb")) resources.memory_mb = arguments.number_in("--mem_mb", 0, 1, 1e9);
  make_folders(folder);
  describe_output(context.files, folder);
  const auto failed = reconstruct_sessions(context, sessions, folder, passed_flags(arguments), resources);
  if (!failed.empty()) throw Error("{} of {} sessions failed: {}", failed.size(), sessions.size(), join(failed, ", "));
}

/// A person may stand in a model only once, so repeated sessions get a file each.
std::map<std::string, std::vector<Session>> by_descriptor_name(const std::vector<Member>& members) {
  std::set<std::string> people;
  for (const Member& member : members) people.insert(member.session.participant);
  std::map<std::string, std::vector<Session>> groups;
  for (const Member& member : members) {
    const bool alone = people.size() == members.size() || member.session.session.empty();
    groups[alone ? "participants.fsgd" : format("participants_{}.fsgd", member.session.session)].push_back(
        member.session);
  }
  return groups;
}

void run_group(const Arguments& arguments, const Context& context, const std::vector<Session>& sessions,
               const std::string& data_set, const std::string& subjects_folder) {
  const Cohort cohort = read_cohort(context, subjects_folder, sessions);
  const std::string folder = write_cohort(context, subjects_folder, cohort);
  describe_output(context.files, subjects_folder);
  const ModelColumns columns{arguments.all("--factors"), arguments.all("--covariates")};
  const std::string table = data_set + "/participants.tsv";
  if (!context.files.exists(table) && columns.factors.empty() && columns.covariates.empty())
    return context.warn("There is no {}, so no FSGD is written.", table);
  context.files.flush();
  for (const auto& group : by_descriptor_name(cohort.finished)) {
    const Descriptor descriptor =
        context.files.decode(table, [&](std::string_view text) { return describe_group(text, group.second, columns); });
    about(table, [&] { refuse_mixed_head_sizes(context.files, subjects_folder, decode_fsgd(descriptor.fsgd)); });
    for (const std::string& note : descriptor.notes) context.warn("Left out of {}: {}.", group.first, note);
    context.files.write(format("{}/{}", folder, group.first), descriptor.fsgd);
  }
}

void run(const Arguments& arguments, const Context& context) {
  const std::string data_set = real_path(arguments.positional(0));
  const std::string output = real_path(arguments.positional(1));
  const std::string& level = arguments.positional(2);
  if (level != "participant" && level != "group") throw Error("the level is participant or group, not '{}'", level);
  if (output == data_set) throw Error("{}: the results need a folder of their own, such as derivatives/gyrus", output);
  const std::vector<Session> sessions = chosen_sessions(arguments, context, data_set);
  if (arguments.has("--list")) return list_sessions(context, sessions);
  if (level == "group") return run_group(arguments, context, sessions, data_set, output);
  run_participants(arguments, context, sessions, output);
}

std::vector<Option> options() {
  std::vector<Option> table{
      option("--participant_label|--participant-label", "LABEL...", "Only these participants, with or without sub-"),
      option("--session_label|--session-label", "LABEL...", "Only these sessions, with or without ses-"),
      option("--select", "PART...", "Only scans whose names have these parts, such as acq-mprage; rec- means no rec"),
      option("--acquisition_label|--acquisition-label", "LABEL", "The same as --select acq-LABEL"),
      flag("--list", "Only print the sessions and their scans, as JSON"),
      flag("-use-cuda|-use-gpu", "Fail if there is no GPU"),
      flag("--cpu", "Use the CPU even if there is a GPU"),
      option("--jobs", "N", "Sessions at a time (what fills the GPUs, or the cores)"),
      option("--n_cpus|--nprocs|--n-cpus", "N", "Cores to use (all)"),
      option("--mem_mb|--mem-mb", "MB", "Memory to use (all)"),
      option("--factors", "COLUMN...", "The columns of participants.tsv that make the FSGD's classes"),
      option("--covariates", "COLUMN...", "Those that make its variables. Without either flag, the contents decide"),
      flag("--skip_bids_validator|--skip-bids-validation", "Always so: only the names of the scans are checked"),
  };
  for (const Option& option : passed_options())
    table.push_back(option.kind == Option::Kind::refused ? option : Option{option.names, option.values});
  return table;
}

}  // namespace

Command bids_command() {
  return {.name = "bids",
          .about =
              "Reconstructs a BIDS data set on all GPUs, and sums it up.\n\n"
              "The level participant makes OUT a subjects folder, with one subject for each session. Run again, it "
              "does only what is missing.\nThe level group writes tables, a page and an FSGD into OUT/group.\n"
              "recon-all's flags are passed on; -all is implied unless an -autorecon flag is given.",
          .syntax = {.positionals = "IN OUT participant|group", .options = options()},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus
