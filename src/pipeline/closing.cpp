#include "pipeline/closing.h"

#include <filesystem>

#include "report/subject_figures.h"
#include "report/subject_page.h"

namespace gyrus {

std::optional<std::string> leave_report(const Context& context, const std::string& subject_folder) {
  try {
    // Apart from the results, whose failure it must outlive.
    const Files own;
    own.write(subject_folder + "/" + report_name, subject_page(context.files, subject_folder));
    own.flush();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void date_aseg_last(const std::string& subject_folder) {
  namespace fs = std::filesystem;
  const std::string aseg = subject_folder + "/mri/aseg.mgz";
  std::error_code missing;
  const auto regions_time = fs::last_write_time(subject_folder + "/mri/aparc+aseg.mgz", missing);
  if (!missing && fs::last_write_time(aseg, missing) <= regions_time)
    fs::last_write_time(aseg, regions_time + std::chrono::milliseconds(1), missing);
}

}  // namespace gyrus
