#include "stats/quality.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace gyrus {
namespace {

struct Rule {
  std::string_view name;
  Limits sound, usual;
  std::string_view meaning;
};

constexpr Limits any{};
constexpr Limits at_most(double high) { return {{}, high}; }
constexpr Limits at_least(double low) { return {low, {}}; }

constexpr std::array rules{
    // The scan
    Rule{"coarsest_voxel_mm", at_most(1.6), any, "Thick slices blur the cortex, and bias its thickness."},
    Rule{"atlas_correlation", at_least(0.3), at_least(0.55),
         "The brain is unlike the atlas's, or its orientation is wrong."},
    Rule{"brain_outside_scan_percent", at_most(0.1), any,
         "Part of the brain lies outside the scan, or was masked away."},
    Rule{"contrast_to_noise", at_least(1.5), any, "Noise or motion hides the border of grey and white matter."},
    Rule{"signal_loss_percent", at_most(35), any, "The scan is dark here, so its cortex may be lost."},
    Rule{"bright_meninges_percent", at_most(8), any,
         "A contrast agent seems to have been given, which biases thickness."},
    Rule{"surface_holes", at_most(100), any, "The white matter had many handles, as noise or motion makes."},
    Rule{"head_size_is_measured", any, at_least(1), "The scan has no skull, so eTIV is estimated from the brain."},
    // One method against another
    Rule{"talairach_gap_mm", at_most(12), any, "talairach.xfm and the brain's own fit to the atlas disagree."},
    Rule{"brain_unlabelled_ml", at_most(3), any, "The head finder sees brain where the labels have none."},
    Rule{"labels_outside_skull_ml", at_most(1), any, "The labels reach past the skull that the head finder sees."},
    Rule{"mask_outside_skull_ml", at_most(10), any, "The brain mask holds scalp, neck or eye."},
    Rule{"brain_outside_mask_ml", at_most(0.2), any, "The brain mask cuts off what the network takes for brain."},
    Rule{"atlas_disagreement_percent", at_most(50), any,
         "The atlas and the network put this structure in different places."},
    Rule{"labels_against_network_ml", at_most(0.4), any, "The deep structures' labels are not what the network sees."},
    Rule{"white_surface_too_deep_ml", at_most(0.5), any, "The white surface leaves out white matter."},
    Rule{"white_surface_too_far_ml", at_most(0.3), any, "The white surface takes in cortex or fluid."},
    Rule{"pial_surface_too_deep_ml", at_most(0.4), any, "The pial surface leaves out cortex."},
    Rule{"pial_surface_too_far_ml", at_most(0.2), any, "The pial surface takes in dura, fluid or cerebellum."},
    Rule{"white_outside_pial_ml", at_most(0.01), any, "The white surface passes through the pial."},
    Rule{"crossing_vertices", at_most(10), any, "The white or the pial surface passes through itself."},
    Rule{"region_out_of_place_percent", at_most(50), any, "This region is not where it lies in other brains."},
    // Anatomy. It fails only where no head could have it.
    Rule{
        "intracranial_volume_ml", {500, 3000}, {1000, 2100}, "The head is small or large, or its voxel size is wrong."},
    Rule{"mask_over_intracranial_volume", {0.4, 1.6}, {0.75, 1.3}, "The brain mask is small or large for the skull."},
    Rule{"brain_over_intracranial_volume", {0.3, 1.1}, {0.65, 0.95}, "The brain is small or large for the skull."},
    Rule{"hippocampus_ml", at_least(0.3), {2.5, 6}, "The hippocampus is small or large."},
    Rule{"mean_thickness_mm", {1.2, 4.5}, {2, 3}, "The cortex is thin, as in dementia, or thick, as in a child."},
    Rule{"cortex_ml", any, {160, 350}, "There is little or much cortex."},
    Rule{"white_matter_asymmetry_percent", any, at_most(10), "One hemisphere has less white matter."},
    Rule{"thickness_asymmetry_mm", any, at_most(0.2), "One hemisphere's cortex is thinner."},
    Rule{"cortex_asymmetry_percent", any, at_most(8), "One hemisphere has less cortex."},
};

}  // namespace

std::string CheckedPlace::text() const {
  return format("{}voxel {} {} {} (RAS {:.0f} {:.0f} {:.0f})", what.empty() ? "" : what + ", ", voxel.x, voxel.y,
                voxel.z, scanner_ras.x, scanner_ras.y, scanner_ras.z);
}

std::string QualityCheck::complaint() const {
  const Limits& broken = passed() ? usual : sound;
  const bool too_low = value < broken.low.value_or(value);
  return format("{} is {:.4g}, {} {:g}{}. {}", name, value, too_low ? "under" : "over",
                (too_low ? broken.low : broken.high).value_or(value), place ? ", at " + place->text() : "", meaning);
}

QualityCheck quality_check(const std::string& name, double value) {
  const std::string kind = name.starts_with("lh_") || name.starts_with("rh_") ? name.substr(3) : name;
  const auto* rule = std::ranges::find(rules, kind, &Rule::name);
  if (rule == rules.end()) throw std::logic_error("there is no check " + name);
  return {name, std::isfinite(value) ? std::round(value * 1e4) / 1e4 : 0, rule->sound, rule->usual,
          std::string(rule->meaning)};
}

std::string encode_quality(const std::vector<QualityCheck>& checks) {
  using Json = nlohmann::ordered_json;
  const auto limit = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json list = Json::array();
  for (const QualityCheck& check : checks) {
    const auto& place = check.place;
    list.push_back({{"name", check.name},
                    {"value", check.value},
                    {"low", limit(check.sound.low)},
                    {"high", limit(check.sound.high)},
                    {"passed", check.passed()},
                    {"unusual", check.is_unusual()},
                    {"usual_low", limit(check.usual.low)},
                    {"usual_high", limit(check.usual.high)},
                    {"place", place ? Json(place->text()) : Json()},
                    {"voxel", place ? Json::array({place->voxel.x, place->voxel.y, place->voxel.z}) : Json()},
                    {"meaning", check.meaning}});
  }
  return Json{{"format_version", 1}, {"passed", std::ranges::all_of(checks, &QualityCheck::passed)}, {"checks", list}}
             .dump(2) +
         "\n";
}

}  // namespace gyrus
