#include "stats/quality.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace gyrus {
namespace {

struct Limits {
  std::string_view name;
  std::optional<double> low, high;
  std::string_view meaning;
};

/// Wide enough for healthy adults of any age: a failure calls for a look, and may be a true finding.
constexpr std::array all_limits{
    Limits{"coarsest_voxel_mm", {}, 1.6, "Thick slices blur the cortex, and bias its thickness."},
    Limits{
        "atlas_correlation", 0.55, {}, "A poor match with the atlas points to a wrong orientation or talairach.xfm."},
    Limits{"brain_outside_scan_percent", {}, 0.1, "Part of the brain lies outside the scan, or was masked away."},
    Limits{"intracranial_volume_ml", 900, 2400, "An odd size points to a wrong voxel size or talairach.xfm."},
    Limits{"mask_over_intracranial_volume", 0.7, 1.25, "The skull strip cut into the brain, or left much of the head."},
    Limits{"brain_over_intracranial_volume", 0.5, 0.98, "The labels cover too little or too much of the skull."},
    Limits{"contrast_to_noise", 1.5, {}, "Noise or motion hides the border of grey and white matter."},
    Limits{"hippocampus_ml", 1.5, 6.5, "An odd hippocampus points to wrong labels."},
    Limits{"white_matter_asymmetry_percent", {}, 10, "One hemisphere has a lesion, a shadow or wrong labels."},
    Limits{"surface_holes", {}, 100, "The white matter had many handles, as noise or motion makes."},
    Limits{"mean_thickness_mm", 1.9, 3.2, "The white or the pial surface is misplaced."},
    Limits{"cortex_ml", 140, 400, "Part of the cortex is missing, or other tissue was taken for it."},
    Limits{"thickness_asymmetry_mm", {}, 0.2, "One hemisphere's surfaces are misplaced."},
    Limits{"cortex_asymmetry_percent", {}, 8, "Part of one hemisphere's cortex is missing."},
};

}  // namespace

QualityCheck quality_check(const std::string& name, double value) {
  const std::string kind = name.starts_with("lh_") || name.starts_with("rh_") ? name.substr(3) : name;
  const auto* limits = std::ranges::find(all_limits, kind, &Limits::name);
  if (limits == all_limits.end()) throw std::logic_error("there is no check " + name);
  return {name, std::isfinite(value) ? std::round(value * 1e4) / 1e4 : 0, limits->low, limits->high,
          std::string(limits->meaning)};
}

std::string encode_quality(const std::vector<QualityCheck>& checks) {
  using Json = nlohmann::ordered_json;
  const auto limit = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json list = Json::array();
  for (const QualityCheck& check : checks) {
    list.push_back({{"name", check.name},
                    {"value", check.value},
                    {"low", limit(check.low)},
                    {"high", limit(check.high)},
                    {"passed", check.passed()},
                    {"meaning", check.meaning}});
  }
  return Json{{"format_version", 1}, {"passed", std::ranges::all_of(checks, &QualityCheck::passed)}, {"checks", list}}
             .dump(2) +
         "\n";
}

}  // namespace gyrus
