#include "registration/affine_to_atlas.h"

#include "base/error.h"
#include "registration/affine_to_atlas_kernels.h"
#include "registration/brightness_kernels.h"
#include "volume/arithmetic.h"
#include "volume/aseg_labels.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

constexpr double brain_radius_mm = 70;
constexpr double search_reach_mm = 60, search_step_mm = 12;
constexpr size_t search_samples = 900, poses_refined = 6;
/// MNI305 is larger than nearly every head.
constexpr double typical_size = 0.94;

Image<float> at_resolution(const Image<float>& image, double mm) {
  const int factor = static_cast<int>(std::lround(mm / std::cbrt(image.geometry.voxel_volume())));
  return factor > 1 ? coarsen(image, factor) : image.clone();
}

/// Caps the scan at about its white matter's level, lest the scalp's fat outweigh the brain.
Image<float> without_glare(Image<float> scan) {
  Device& device = scan.device();
  const ValueRange range{0, value_range(device, scan).high};
  const float bright = histogram(device, scan, range, 2048, threshold(scan, 1e-20F)).quantile(0.97);
  const float cap = histogram(device, scan, range, 2048, threshold(scan, 0.3F * bright)).quantile(0.88);
  return clamped(std::move(scan), 0, cap);
}

/// The scan and the atlas's expected images at one resolution.
struct Level {
  Image<float> scan, brain, head;
  /// The template's voxels that count.
  Buffer<i32> voxels;
};

struct Pose {
  /// From the atlas's scanner RAS to the scan's.
  Affined to_scan;
  bool with_head = false;
  double correlation = -1;
};

class Fitter {
 public:
  Fitter(const Image<float>& scan, const Atlas& atlas)
      : device_(scan.device()),
        scan_(without_glare(at_resolution(scan, 2))),
        brain_(expected_intensity(atlas, aseg::is_brain)),
        head_(expected_intensity(atlas, [](int) { return true; })),
        prior_(prior_of(atlas, aseg::is_brain)),
        centre_(prior_.geometry.voxel_to_scanner()(measure_mask(threshold(prior_, 0.3F)).centroid)) {}

  /// Counts the brain and what lies within `margin_mm` of it.
  Level level(double mm, double margin_mm) const {
    const auto smooth = [&](const Image<float>& image) { return gaussian_blur(at_resolution(image, mm), 0.6 * mm); };
    const Mask region = dilate(threshold(at_resolution(prior_, mm), 0.3F), margin_mm);
    return {smooth(scan_), smooth(brain_), smooth(head_), indices_where(device_, region)};
  }

  /// The best shift for each turn, best first.
  std::vector<Pose> search(const Level& level, const AffineSettings& settings) const {
    // Read at the nearest voxel, so on a finer grid than its blur needs.
    const Image<float> scan = gaussian_blur(at_resolution(scan_, 4), 5);
    const Affined to_voxels = scan.geometry.voxel_to_scanner().inverse();
    const std::vector<Affined> turns = turns_about_centre(settings);
    const std::vector<Vec3d> shifts =
        settings.brain ? std::vector{settings.brain->centre} : shifts_around(brightness_centre(scan));
    std::vector<Affine> voxel_turns;
    for (const Affined& turn : turns) voxel_turns.push_back((to_voxels * turn).as<float>());
    std::vector<Vec3> voxel_shifts;
    for (const Vec3d shift : shifts) voxel_shifts.push_back(to_voxels.linear(shift).as<float>());

    const Buffer<PoseSample> samples(device_, pose_samples(level));
    const Buffer<Affine> turns_on_device(device_, voxel_turns);
    const Buffer<Vec3> shifts_on_device(device_, voxel_shifts);
    Buffer<PoseScore> on_device(device_, std::ssize(turns) * std::ssize(shifts));
    launch(device_, on_device.size(), ScorePoses{scan, samples, turns_on_device, shifts_on_device, on_device});

    const std::vector<PoseScore> scores = on_device.download();
    std::vector<Pose> poses(turns.size());
    for (size_t k = 0; k < scores.size(); ++k) {
      const size_t turn = k / shifts.size();
      const double score = std::max(scores[k].brain, scores[k].head);
      if (score > poses[turn].correlation)
        poses[turn] = {Affined::translation(shifts[k % shifts.size()]) * turns[turn], scores[k].head > scores[k].brain,
                       score};
    }
    std::ranges::stable_sort(poses, std::greater{}, &Pose::correlation);
    return poses;
  }

  /// With the atlas's brain scaled about its centre.
  Affined resized(const Affined& to_scan, double by) const {
    return to_scan * Affined::translation(centre_) * Affined::scaling({by, by, by}) * Affined::translation(-centre_);
  }

  bool alike(const Pose& a, const Pose& b) const {
    return rms_distance(a.to_scan, b.to_scan, centre_, brain_radius_mm) < 3;
  }

  /// Whether the scan is still bright 10 mm outside the brain.
  bool shows_scalp(const Pose& pose, const Level& level) const {
    const Geometry& grid = level.brain.geometry;
    const Image<float> scan = resample_linear(
        level.scan, grid, level.scan.geometry.voxel_to_scanner().inverse() * pose.to_scan * grid.voxel_to_scanner());
    const Mask brain = threshold(resample_linear(prior_, grid), 0.3F);
    const auto median = [&](const Mask& where) {
      return histogram(device_, scan, value_range(device_, scan), 256, where).quantile(0.5);
    };
    return median(without(dilate(brain, 16), dilate(brain, 10))) > 0.1F * median(brain);
  }

  Pose refine(Pose pose, const Level& level, Motion freedom, int most_steps) const {
    const Image<float>& expected = pose.with_head ? level.head : level.brain;
    const Affined to_atlas = expected.geometry.voxel_to_scanner();
    const Affined centring = Affined::translation(-centre_);
    for (int step = 0; step < most_steps; ++step) {
      const Affined to_scan = level.scan.geometry.voxel_to_scanner().inverse() * pose.to_scan * to_atlas;
      const auto products = sum(device_, level.voxels.size(),
                                SumTemplateFit{level.scan, expected, level.voxels, to_scan.as<float>(),
                                               (centring * to_atlas).as<float>(), to_atlas.inverse().as<float>()});
      pose.correlation = correlation(products, level.voxels.size());
      const MotionFit fit = solve_for_motion({products.begin(), products.end()}, freedom, 2);
      const double gain = fit.others[0];
      if (!(gain > 0 && pose.correlation > 0)) break;
      // The scan at p shows the template at p + motion(p) / gain.
      const double distance = rms_distance(fit.motion, Affined::scaling({}), {}, brain_radius_mm) / gain;
      const double shortening = std::min(1.0, expected.geometry.voxel_size.x / distance);
      pose.to_scan = pose.to_scan * centring.inverse() * exponential(fit.motion, -shortening / gain) * centring;
      if (distance < 0.01 * expected.geometry.voxel_size.x) break;
    }
    return pose;
  }

 private:
  /// Lowered by the share of the samples that fall outside the scan.
  static double correlation(const Sums<SumTemplateFit::sums>& products, int samples) {
    const auto product = [&](int row, int column) { return products[product_count(row) + column]; };
    const double count = product(13, 13);
    const double expected = product(12, 12) - square(product(13, 12)) / count;
    const double seen = product(14, 14) - square(product(14, 13)) / count;
    if (!(expected > 0 && seen > 0)) return 0;
    return (product(14, 12) - product(14, 13) * product(13, 12) / count) / std::sqrt(expected * seen) *
           std::sqrt(count / samples);
  }

  Vec3d brightness_centre(const Image<float>& scan) const {
    const auto moments = sum(device_, scan.size(), SumBrightnessMoments{scan});
    if (!(moments[3] > 0)) throw Error("the scan is blank, or its mask covers none of it");
    return scan.geometry.voxel_to_scanner()(Vec3d{moments[0], moments[1], moments[2]} / moments[3]);
  }

  /// Each takes the centre of the atlas's brain to the origin. Heads nod more than they roll or turn.
  std::vector<Affined> turns_about_centre(const AffineSettings& settings) const {
    const double step = 20 * pi / 180;
    const int reach = static_cast<int>(settings.most_degrees / 20);
    const double size = settings.rigid ? 1 : (settings.brain ? settings.brain->size : typical_size);
    std::vector<Affined> turns;
    for (int nod = -reach - 1; nod <= reach + 1; ++nod) {
      for (int roll = -reach; roll <= reach; ++roll) {
        for (int turn = -reach; turn <= reach; ++turn) {
          turns.push_back(Affined::rotation(Int3{nod, roll, turn}.as<double>() * step) *
                          Affined::scaling({size, size, size}) * Affined::translation(-centre_));
        }
      }
    }
    return turns;
  }

  /// The neck pulls the centre of brightness well below the brain's.
  static std::vector<Vec3d> shifts_around(Vec3d centre) {
    const int reach = static_cast<int>(search_reach_mm / search_step_mm);
    std::vector<Vec3d> shifts;
    for (int z = -reach; z <= reach; ++z) {
      for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
          if (x * x + y * y + z * z < reach * reach)
            shifts.push_back(centre + Int3{x, y, z + 1}.as<double>() * search_step_mm);
        }
      }
    }
    return shifts;
  }

  static std::vector<PoseSample> pose_samples(const Level& level) {
    const auto voxels = level.voxels.download();
    const auto brain = level.brain.voxels.download();
    const auto head = level.head.voxels.download();
    const Affine to_atlas = level.brain.geometry.voxel_to_scanner().as<float>();
    std::vector<PoseSample> samples;
    const size_t count = std::min(search_samples, voxels.size());
    for (size_t k = 0; k < count; ++k) {
      const int voxel = voxels[k * voxels.size() / count];
      samples.push_back({to_atlas(level.brain.grid().position(voxel).as<float>()), brain[voxel], head[voxel]});
    }
    for (const auto value : {&PoseSample::brain, &PoseSample::head}) {
      float mean = 0;
      for (const PoseSample& sample : samples) mean += sample.*value / static_cast<float>(count);
      float squares = 1e-20F;
      for (const PoseSample& sample : samples) squares += square(sample.*value - mean);
      for (PoseSample& sample : samples) sample.*value = (sample.*value - mean) / std::sqrt(squares);
    }
    return samples;
  }

  Device& device_;
  Image<float> scan_, brain_, head_, prior_;
  Vec3d centre_;
};

Pose best_of(const std::vector<Pose>& poses) { return std::ranges::max(poses, {}, &Pose::correlation); }

}  // namespace

AffineFit fit_affine_to_atlas(const Image<float>& scan, const Atlas& atlas, const AffineSettings& settings) {
  const Fitter fitter(scan, atlas);
  const Motion coarse_freedom = settings.rigid ? Motion::rigid : Motion::similarity;
  const Motion freedom = settings.rigid ? Motion::rigid : Motion::affine;

  const Level coarse = fitter.level(8, 12);
  std::vector<Pose> poses = fitter.search(coarse, settings);
  poses.resize(std::min(poses.size(), poses_refined));
  if (settings.start) poses.push_back({settings.start->inverse(), poses.front().with_head});

  // Scalps differ too much to judge a pose by, so from here on only the dark rim around the brain counts.
  const Level middle = fitter.level(4, 6);
  std::vector<Pose> distinct;
  std::vector<Pose> finalists;
  for (const Pose& start : poses) {
    const Pose pose = fitter.refine(start, coarse, coarse_freedom, 10);
    if (std::ranges::any_of(distinct, [&](const Pose& other) { return fitter.alike(pose, other); })) continue;
    distinct.push_back(pose);
    finalists.push_back(fitter.refine(pose, middle, freedom, 6));
    // At 8 mm a thin skull vanishes, and the atlas's brain may have settled on the whole head.
    for (const double size : {0.92, 0.84}) {
      if (!settings.rigid && !settings.brain)
        finalists.push_back(fitter.refine({fitter.resized(pose.to_scan, size), true}, middle, freedom, 6));
    }
  }
  Pose best = best_of(finalists);
  best.with_head = fitter.shows_scalp(best, middle);
  best = fitter.refine(best, middle, freedom, 20);
  best = fitter.refine(best, fitter.level(2, 4), freedom, 8);
  return {best.to_scan.inverse(), best.correlation, best.with_head};
}

}  // namespace gyrus
