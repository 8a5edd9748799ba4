#include "registration/warp_to_atlas.h"

#include "registration/fold_guard.h"
#include "registration/warp_to_atlas_kernels.h"
#include "volume/aseg_labels.h"
#include "volume/filter.h"
#include "volume/tune.h"

namespace gyrus {
namespace {

/// The weight of the squared displacement gradient against the log-likelihood. Ventricles vary far more than the
/// nuclei beside them, whose faint edges need a stiff warp.
const float tissue_stiffness = tune("ST", 1.5), ventricle_softening = tune("SV", 0.2);
constexpr int relaxation_sweeps = 6;
constexpr Int3 one{1, 1, 1};

Affined uniform_scaling(double by) { return Affined::scaling({by, by, by}); }

bool is_ventricle(int label) {
  const int left = aseg::sideless(label);
  return left == aseg::left_ventricle || left == 5 || left == 14 || left == 31;
}

class WarpFitter {
 public:
  WarpFitter(const Image<float>& scan, const Atlas& atlas, const Affined& start, const WarpSettings& settings)
      : device_(scan.device()),
        scan_(scan),
        atlas_(atlas),
        settings_(settings),
        cell_to_scan_(start.inverse() * atlas.cell_to_voxel()),
        ventricles_(gaussian_blur(prior_of(atlas, is_ventricle), tune("VB", 2))),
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
    Image<Pull> pulls(device_, table.geometry);
    Image<NodeEquation> equations(device_, displacement_.geometry);
    Image<Vec3> before = displacement_.clone();
    for (int count = 0; count < steps; ++count) {
      launch(device_, table.size() - one * 2,
             MeasurePulls{table, scan_, to_scan(step), bins_per_intensity(), sample_offsets(step, samples, count),
                          samples, pulls});
      launch(device_, inner, SetUpNodeEquations{pulls, displacement_, stiffness, tune("CW", 0.6), equations});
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
    const float tissue = tissue_stiffness * settings_.stiffness * (cells_per_node_ > 2 ? tune("SC", 1) : 1);
    const float fluid = tissue * ventricle_softening * (settings_.big_ventricles ? 0.3F : 1);
    Image<float> stiffness(device_, displacement_.geometry);
    launch(device_, stiffness.size(), StiffnessFromVentricles{ventricles_, cells_per_node_, tissue, fluid, stiffness});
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
  Image<float> ventricles_;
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
  fitter.improve(tune("N1", 12) * patience, 4);
  fitter.refine_lattice();
  fitter.model().fit_contrast(fitter.to_scan(1), 3);
  fitter.improve(tune("N2", 14) * patience, 4);
  fitter.refine_lattice();
  for (int round = 0; round < tune("NR", 2); ++round) {
    fitter.model().fit_structures(fitter.to_scan(1), 3);
    fitter.improve(tune("N3", 6), tune("SS", 1));
  }
  fitter.refine_lattice();
  return {fitter.morph(), fitter.model().intensities()};
}

}  // namespace gyrus
