#include "registration/warp_to_atlas.h"

#include "registration/fold_guard.h"
#include "registration/warp_to_atlas_kernels.h"
#include "volume/aseg_labels.h"
#include "volume/filter.h"

namespace gyrus {
namespace {

/// The weight of the squared displacement gradient against the log-likelihood. Ventricles and folds vary far more than
/// the nuclei, whose faint edges need a stiff warp.
constexpr float deep_stiffness = 6, cortex_stiffness = 2, ventricle_stiffness = 0.3F;
constexpr float curvature_weight = 0.6F;
constexpr int relaxation_sweeps = 6;
constexpr Int3 one{1, 1, 1};

Affined uniform_scaling(double by) { return Affined::scaling({by, by, by}); }

/// The temporal horn is a slit in the atlas and a cavity in old age, so a little of it counts for much.
float ventricle_weight(int label) {
  const int left = aseg::sideless(label);
  return left == 5 ? 6 : (left == aseg::left_ventricle || left == 14 || left == 31 ? 2 : 0);
}

float cortex_weight(int label) {
  return aseg::sideless(label) == aseg::left_cortex || !aseg::is_brain(label) ? 1.5F : 0;
}

class WarpFitter {
 public:
  WarpFitter(const Image<float>& scan, const Atlas& atlas, const Affined& start, const WarpSettings& settings)
      : device_(scan.device()),
        scan_(scan),
        atlas_(atlas),
        settings_(settings),
        cell_to_scan_(start.inverse() * atlas.cell_to_voxel()),
        ventricles_(gaussian_blur(prior_of(atlas, ventricle_weight), 2)),
        cortex_(gaussian_blur(prior_of(atlas, cortex_weight), 2)),
        displacement_(device_, {.size = (atlas.cells.size - one) / cells_per_node_ + one}, Vec3{}),
        model_(atlas, scan, to_scan(1)) {}

  /// From a grid of every `step`-th cell.
  VoxelMap to_scan(int step) const {
    return {uniform_scaling(1.0 * step / cells_per_node_).as<float>(),
            (cell_to_scan_ * uniform_scaling(cells_per_node_)).as<float>(), displacement_};
  }

  IntensityModel& model() { return model_; }

  void refine_lattice() {
    displacement_ = refined_without_folds(displacement_);
    cells_per_node_ /= 2;
  }

  /// Gauss-Newton steps on the present lattice, with `samples` (1 or 4) of the scan in each cell.
  void improve(int steps, int samples) {
    const int step = cells_per_node_ / 2;
    const Image<Likelihoods> table = likelihoods(step);
    const Image<float> stiffness = node_stiffness();
    const Int3 inner = displacement_.size() - one * 2;
    Mask informative(device_, table.geometry, 0);
    launch(device_, table.size() - one * 2, MarkInformativeCells{table, informative});
    const Buffer<i32> cells = indices_where(device_, informative);
    Image<Pull> pulls(device_, table.geometry, {});
    Image<NodeEquation> equations(device_, displacement_.geometry);
    Image<Vec3> before = displacement_.clone();
    for (int count = 0; count < steps; ++count) {
      launch(device_, cells.size(),
             MeasurePulls{table, cells, scan_, to_scan(step), bins_per_intensity(),
                          sample_offsets(step, samples, count), samples, pulls});
      launch(device_, inner, SetUpNodeEquations{pulls, displacement_, stiffness, curvature_weight, equations});
      before.voxels.copy_from(displacement_);
      for (int sweep = 0; sweep < 2 * relaxation_sweeps; ++sweep) {
        launch(device_, Int3{(inner.x + 1) / 2, inner.y, inner.z},
               RelaxDisplacements{equations, stiffness, sweep % 2, displacement_});
      }
      hold_back_from_folding(before, displacement_);
    }
  }

  /// Once the lattice is the grid of cells.
  Morph morph() const {
    std::vector<i32> shown;
    for (const Structure& structure : atlas_.structures)
      shown.push_back(aseg::is_brain(structure.label) ? structure.label : 0);
    const Buffer<i32> label_of(device_, shown);
    const Geometry nodes{.size = atlas_.prior_size};
    Image<Vec3> start(device_, nodes);
    Image<Vec3> position(device_, nodes);
    Image<i32> labels(device_, nodes);
    launch(device_, nodes.size,
           FillMorphNodes{atlas_, label_of, atlas_.origin, cell_to_scan_.as<float>(), displacement_, start, position,
                          labels});
    return {.image = scan_.geometry,
            .atlas = atlas_.volume,
            .size = nodes.size,
            .spacing = atlas_.spacing,
            .start = start.voxels.download(),
            .position = position.voxels.download(),
            .labels = labels.voxels.download(),
            .linear = atlas_.cell_to_voxel() * cell_to_scan_.inverse()};
  }

 private:
  float bins_per_intensity() const { return Likelihoods::bins_to_white / model_.white_level(); }

  Image<Likelihoods> likelihoods(int step) const {
    Image<Likelihoods> table(device_, atlas_.cells);
    launch(device_, table.size(), TabulateLikelihoods{atlas_, model_.appearances(), bins_per_intensity(), table});
    for (; step > 1; step /= 2) {
      Image<Likelihoods> coarse(device_, {.size = (table.size() + one) / 2});
      launch(device_, coarse.size(), HalveLikelihoods{table, coarse});
      table = std::move(coarse);
    }
    return table;
  }

  Image<float> node_stiffness() const {
    const float scale = settings_.stiffness;
    const float fluid = scale * ventricle_stiffness * (settings_.big_ventricles ? 0.3F : 1);
    Image<float> stiffness(device_, displacement_.geometry);
    launch(device_, stiffness.size(),
           BlendStiffness{ventricles_, cortex_, cells_per_node_, scale * deep_stiffness, scale * cortex_stiffness,
                          fluid, stiffness});
    return stiffness;
  }

  /// A tetrahedron, which alternates with its mirror image so that two steps see all eight octants.
  std::array<Vec3, 4> sample_offsets(int step, int samples, int count) const {
    if (samples == 1) return {};
    const auto reach = static_cast<float>(step) * (count % 2 == 0 ? 0.25F : -0.25F);
    std::array<Vec3, 4> offsets{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
    for (Vec3& offset : offsets) offset = cell_to_scan_.as<float>().linear(offset * reach);
    return offsets;
  }

  Device& device_;
  const Image<float>& scan_;
  const Atlas& atlas_;
  WarpSettings settings_;
  Affined cell_to_scan_;
  Image<float> ventricles_, cortex_;
  int cells_per_node_ = Atlas::coarsest_step;
  Image<Vec3> displacement_;
  IntensityModel model_;
};

}  // namespace

WarpFit fit_warp_to_atlas(const Image<float>& scan, const Atlas& atlas, const Affined& start,
                          const WarpSettings& settings) {
  const int patience = settings.big_ventricles ? 3 : 1;
  WarpFitter fitter(scan, atlas, start, settings);
  fitter.model().fit_contrast(fitter.to_scan(1), 4);
  fitter.improve(8 * patience, 4);
  fitter.refine_lattice();
  fitter.model().fit_contrast(fitter.to_scan(1), 3);
  fitter.improve(10 * patience, 4);
  fitter.refine_lattice();
  for (int round = 0; round < 2; ++round) {
    fitter.model().fit_structures(fitter.to_scan(1), 3);
    fitter.improve(5, 1);
  }
  fitter.refine_lattice();
  return {fitter.morph(), fitter.model().intensities()};
}

}  // namespace gyrus
