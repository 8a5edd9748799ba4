#include "cli/command.h"
#include "io/path.h"
#include "report/subject_figures.h"
#include "report/subject_page.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = real_path(context.subject_folder(arguments.positional(0), arguments.text("-sd")));
  if (!context.files.exists(folder + "/mri")) throw Error("{}: it has no folder mri, so it is no subject", folder);
  const std::string path = arguments.text("-o").value_or(folder + "/" + report_name);
  context.files.write(path, subject_page(context.files, folder));
  context.print("{}", path);
}

}  // namespace

Command report() {
  return {.name = "report",
          .about =
              "Draws a subject's page, to check it by eye.\n\n"
              "recon-all does this by itself. It also works on a folder that FreeSurfer made.",
          .syntax = {.positionals = "SUBJECT",
                     .options = {option("-sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                                 option("-o", "FILE", "The page (report.html in the subject's folder)")}},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus::commands
