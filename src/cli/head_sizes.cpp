#include "cli/head_sizes.h"

namespace gyrus {
namespace {

/// eTIV, sTIV, TIV_ml, zICV, EstimatedTotalIntraCranialVol and the like, but not "activity".
bool names_head_size(const std::string& variable) {
  const std::string name = lower_case(variable);
  const auto is_abbreviation = [](const std::string& word) { return word.size() <= 5 && word.ends_with("tiv"); };
  return std::ranges::any_of(split(name, "_-.()[]0123456789"), is_abbreviation) ||
         std::ranges::any_of(std::array{"icv", "cranial", "headsize", "head_size"},
                             [&](const char* part) { return name.find(part) != std::string::npos; }) ||
         variable.find("TIV") != std::string::npos;
}

}  // namespace

void HeadSizeKinds::add(const std::string& subject, std::optional<HeadSizeKind> kind) {
  if (kind) (kind == HeadSizeKind::measured ? measured_ : estimated_) = subject;
}

std::optional<std::string> HeadSizeKinds::conflict() const {
  if (!measured_ || !estimated_) return {};
  return format(
      "the head size of {} is measured from its skull, but that of {} is only estimated, since its scan has none; "
      "reconstruct all from whole heads, or all from stripped scans",
      *measured_, *estimated_);
}

void refuse_mixed_head_sizes(const Files& files, const std::string& subjects_folder, const GroupDescriptor& group) {
  if (std::ranges::none_of(group.variables, names_head_size) &&
      std::ranges::none_of(group.stored_variables, names_head_size, &GroupDescriptor::StoredVariable::key))
    return;
  HeadSizeKinds kinds;
  for (const GroupDescriptor::Subject& subject : group.subjects) {
    const std::string path = format("{}/{}/{}", subjects_folder, subject.name, head_size_file);
    if (files.exists(path)) kinds.add(subject.name, files.decode(path, decode_head_size).kind);
  }
  if (const auto conflict = kinds.conflict()) throw Error("{}", *conflict);
}

}  // namespace gyrus
