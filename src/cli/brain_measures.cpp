#include "cli/brain_measures.h"

#include "io/head_files.h"
#include "io/surface_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "mesh/mesh.h"
#include "mesh/topology.h"
#include "registration/skull_fit.h"
#include "volume/aseg_labels.h"
#include "volume/mask.h"

namespace gyrus {
namespace {

struct Description {
  std::string_view key, name, text, unit = "mm^3";
};

/// Parsers such as asegstats2table match the key and the name exactly.
constexpr std::array descriptions{
    Description{"BrainSeg", "BrainSegVol", "Brain Segmentation Volume"},
    Description{"BrainSegNotVent", "BrainSegVolNotVent", "Brain Segmentation Volume Without Ventricles"},
    Description{"BrainSegNotVentSurf", "BrainSegVolNotVentSurf",
                "Brain Segmentation Volume Without Ventricles from Surf"},
    Description{"VentricleChoroidVol", "VentricleChoroidVol", "Volume of ventricles and choroid plexus"},
    Description{"lhCortex", "lhCortexVol", "Left hemisphere cortical gray matter volume"},
    Description{"rhCortex", "rhCortexVol", "Right hemisphere cortical gray matter volume"},
    Description{"Cortex", "CortexVol", "Total cortical gray matter volume"},
    Description{"lhCerebralWhiteMatter", "lhCerebralWhiteMatterVol", "Left hemisphere cerebral white matter volume"},
    Description{"rhCerebralWhiteMatter", "rhCerebralWhiteMatterVol", "Right hemisphere cerebral white matter volume"},
    Description{"CerebralWhiteMatter", "CerebralWhiteMatterVol", "Total cerebral white matter volume"},
    Description{"SubCortGray", "SubCortGrayVol", "Subcortical gray matter volume"},
    Description{"TotalGray", "TotalGrayVol", "Total gray matter volume"},
    Description{"SupraTentorial", "SupraTentorialVol", "Supratentorial volume"},
    Description{"SupraTentorialNotVent", "SupraTentorialVolNotVent", "Supratentorial volume"},
    Description{"SupraTentorialNotVentVox", "SupraTentorialVolNotVentVox", "Supratentorial volume voxel count"},
    Description{"Mask", "MaskVol", "Mask Volume"},
    Description{"BrainSegVol-to-eTIV", "BrainSegVol-to-eTIV", "Ratio of BrainSegVol to eTIV", "unitless"},
    Description{"MaskVol-to-eTIV", "MaskVol-to-eTIV", "Ratio of MaskVol to eTIV", "unitless"},
    Description{"lhSurfaceHoles", "lhSurfaceHoles", "Number of defect holes in lh surfaces prior to fixing",
                "unitless"},
    Description{"rhSurfaceHoles", "rhSurfaceHoles", "Number of defect holes in rh surfaces prior to fixing",
                "unitless"},
    Description{"SurfaceHoles", "SurfaceHoles", "Total number of defect holes in surfaces prior to fixing", "unitless"},
    Description{"EstimatedTotalIntraCranialVol", "eTIV", "Estimated Total Intracranial Volume"},
    Description{"SegmentedTotalIntraCranialVol", "sTIV", "Segmented Total Intracranial Volume"},
};

}  // namespace

BrainMeasures::BrainMeasures(const Context& context, std::string subject_folder, std::optional<std::string> mask_path)
    : context_(context),
      folder_(std::move(subject_folder)),
      mask_path_(std::move(mask_path).value_or(folder_ + "/mri/brainmask.mgz")) {}

const Image<i32>& BrainMeasures::aseg() {
  if (aseg_.empty()) {
    // FreeSurfer 6 and nipype measure regions before there is an aseg.mgz.
    const std::string refined = folder_ + "/mri/aseg.mgz";
    const std::string first = folder_ + "/mri/aseg.presurf.mgz";
    const bool early = !context_.files.exists(refined) && context_.files.exists(first);
    aseg_ = to_image<i32>(context_.device(), read_volume(context_.files, early ? first : refined));
    counts_ = summarise_labels(aseg_);
  }
  return aseg_;
}

double BrainMeasures::volume_of(std::initializer_list<int> labels) {
  aseg();
  i64 voxels = 0;
  for (const int label : labels) voxels += counts_[label].voxels;
  return static_cast<double>(voxels) * aseg().geometry.voxel_volume();
}

/// Between the surfaces, less the other structures that the medial wall takes in.
double BrainMeasures::cortex_volume(const std::string& hemisphere) {
  const auto enclosed = [&](const char* name) {
    const Surface surface = read_surface(context_.files, format("{}/surf/{}.{}", folder_, hemisphere, name));
    return enclosed_volume(Mesh(context_.device(), surface), Buffer<Vec3>(context_.device(), surface.vertices));
  };
  const Image<i32>& labels = aseg();
  const Image<u8> ribbon = to_image<u8>(
      context_.device(), read_volume_on_grid(context_.files, folder_ + "/mri/ribbon.mgz", labels.geometry, "aseg.mgz"));
  const float cortex = hemisphere == "lh" ? aseg::left_cortex : aseg::right_cortex;
  const Mask cerebral = where_labels(labels, {0, 2, 3, 41, 42});
  const i64 others = measure_mask(without(threshold(ribbon, cortex, cortex), cerebral)).voxels;
  return enclosed("pial") - enclosed("white") - static_cast<double>(others) * aseg().geometry.voxel_volume();
}

double BrainMeasures::mask_volume() const {
  const Volume mask = read_volume(context_.files, mask_path_);
  const auto voxels =
      std::visit([](const auto& values) { return std::ranges::count_if(values, [](auto value) { return value > 0; }); },
                 mask.voxels);
  return static_cast<double>(voxels) * mask.geometry.voxel_volume();
}

double BrainMeasures::intracranial_volume() const {
  return mni305_cavity_mm3 /
         read_transform(context_.files, folder_ + "/mri/transforms/talairach.xfm").scanner_matrix.determinant();
}

std::string BrainMeasures::head_size_line() const {
  const std::string path = format("{}/{}", folder_, head_size_file);
  if (!context_.files.exists(path)) return "";
  const auto [mm3, kind] = context_.files.decode(path, decode_head_size);
  // An edited or older talairach.xfm gives an eTIV that is not the skull's.
  constexpr double rounding = 0.01;
  if (!kind || (kind == HeadSizeKind::measured && std::abs(intracranial_volume() / mm3 - 1) > rounding)) return "";
  return format("# HeadSize {}\n", name_of(*kind));
}

void BrainMeasures::use_head_size(const std::string& path) {
  known_["SegmentedTotalIntraCranialVol"] = context_.files.decode(path, decode_head_size).mm3;
}

double BrainMeasures::surface_holes(const std::string& hemisphere) const {
  const Surface surface = read_surface(context_.files, format("{}/surf/{}.orig.nofix", folder_, hemisphere));
  return count_elements(surface.faces, static_cast<int>(surface.vertices.size())).handles();
}

double BrainMeasures::value_of(const std::string& key) {
  const auto compute = [&]() -> double {
    const std::string side = key.substr(0, 2);
    if (key == "Cortex" || key == "CerebralWhiteMatter" || key == "SurfaceHoles")
      return value_of("lh" + key) + value_of("rh" + key);
    if (key == side + "Cortex") return cortex_volume(side);
    if (key == side + "SurfaceHoles") return surface_holes(side);
    if (key == side + "CerebralWhiteMatter")
      return (side == "lh" ? volume_of({2, 78}) : volume_of({41, 79})) + volume_of({77, 251, 252, 253, 254, 255}) / 2;
    if (key == "BrainSeg") {
      const double outside = volume_of({0, aseg::brain_stem, 85});
      return static_cast<double>(aseg().geometry.voxel_count()) * aseg().geometry.voxel_volume() - outside;
    }
    if (key == "VentricleChoroidVol") return volume_of({4, 5, 31, 43, 44, 63});
    if (key == "SubCortGray") return volume_of({10, 11, 12, 13, 17, 18, 26, 28, 49, 50, 51, 52, 53, 54, 58, 60});
    if (key == "TotalGray") return value_of("SubCortGray") + value_of("Cortex") + volume_of({8, 47});
    if (key == "SupraTentorial") return value_of("BrainSeg") - volume_of({7, 8, 46, 47});
    if (const size_t ending = key.find("NotVent"); ending != std::string::npos) {
      return value_of(key.substr(0, ending)) - value_of("VentricleChoroidVol") - volume_of({14, 15, 24, 72});
    }
    if (const size_t ending = key.find("Vol-to-eTIV"); ending != std::string::npos)
      return value_of(key.substr(0, ending)) / intracranial_volume();
    return key == "Mask" ? mask_volume() : intracranial_volume();
  };
  if (!known_.contains(key)) known_[key] = compute();
  return known_[key];
}

std::string BrainMeasures::lines(std::string_view keys) {
  std::string text;
  for (const std::string& key : split(keys)) {
    const auto* about = std::ranges::find(descriptions, key, &Description::key);
    if (about == descriptions.end()) throw std::logic_error("there is no measure " + key);
    text += format("# Measure {}, {}, {}, {:.{}f}, {}\n", key, about->name, about->text, value_of(key),
                   key.ends_with("Holes") ? 0 : 6, about->unit);
    if (about->name == "eTIV") text += head_size_line();
  }
  return text;
}

}  // namespace gyrus
