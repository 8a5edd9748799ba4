#include <future>

#include "cli/inspection.h"
#include "io/path.h"

namespace gyrus::commands {
namespace {

/// Side by side, since a reconstruction ends with them.
std::vector<QualityCheck> all_checks(const Context& context, const std::string& folder) {
  std::vector<std::future<std::vector<QualityCheck>>> groups;
  for (const auto check :
       {check_whole_brain, check_network_against_volumes, check_network_against_surfaces, check_regions}) {
    groups.push_back(std::async(std::launch::async, [&, check] {
      Inspection subject(context, folder);
      check(subject);
      return subject.checks;
    }));
  }
  std::vector<QualityCheck> checks;
  for (auto& group : groups) std::ranges::move(group.get(), std::back_inserter(checks));
  return checks;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subject_folder(arguments.positional(0), arguments.text("--sd"));
  const std::vector<QualityCheck> checks = all_checks(context, folder);
  if (checks.empty()) throw Error("{}: it has no results to check; run recon-all first", folder);
  make_folders(folder + "/stats");
  context.files.write(folder + "/stats/qc.json", encode_quality(checks));
  for (const QualityCheck& check : checks) {
    if (!check.passed()) context.warn("QUALITY CHECK FAILED for {}: {}", file_name_of(folder), check.complaint());
    if (check.is_unusual()) context.print("Unusual, but no fault: {}", check.complaint());
  }
  context.print("{} of {} checks passed", std::ranges::count_if(checks, &QualityCheck::passed), checks.size());
}

}  // namespace

Command recon_qc() {
  return {
      .name = "recon_qc",
      .about =
          "Checks a reconstruction, and writes stats/qc.json.\n\nIt makes each check whose files are there. A "
          "failed check is printed with its place, and leaves the exit status at 0. FreeSurfer has no such command.",
      .syntax = {.positionals = "SUBJECT", .options = {option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)")}},
      .run = run};
}

}  // namespace gyrus::commands
