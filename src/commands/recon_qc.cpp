#include "cli/inspection.h"
#include "io/path.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subject_folder(arguments.positional(0), arguments.text("--sd"));
  Inspection subject(context, folder);
  check_whole_brain(subject);
  check_against_network(subject);
  for (const char* hemisphere : {"lh", "rh"}) check_regions(subject, hemisphere);
  const std::vector<QualityCheck>& checks = subject.checks;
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
