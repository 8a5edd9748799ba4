#include "registration/robust_registration.h"

#include "base/error.h"
#include "registration/brightness_kernels.h"
#include "registration/joint_histogram.h"
#include "registration/robust_registration_kernels.h"
#include "volume/filter.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// Tukey's constant for 95 % efficiency under normal noise.
constexpr double least_saturation = 4.685, most_saturation = 100;
constexpr int steps_per_iteration = 4, most_lattice_side = 100, least_samples = 50;
constexpr double head_radius_mm = 100;

double voxel_mm(const Image<float>& image) { return std::cbrt(image.geometry.voxel_volume()); }

double extent_mm(const Image<float>& image) {
  const Vec3d sides = each_product(image.size().as<double>(), image.geometry.voxel_size);
  return std::max({sides.x, sides.y, sides.z});
}

HalfwayView view_of(const Image<float>& image, const Affined& to_scanner, double gain) {
  return {image, (image.geometry.voxel_to_scanner().inverse() * to_scanner).as<float>(), static_cast<float>(gain)};
}

/// The mean of one minus the weight.
double outlier_share(const Histogram& log_differences, double cutoff) {
  double share = 0;
  for (int bin = 0; bin < std::ssize(log_differences.counts); ++bin) {
    share += static_cast<double>(log_differences.counts[bin]) *
             (1 - biweight(std::exp(log_differences.centre(bin)), static_cast<float>(cutoff)));
  }
  return share / static_cast<double>(log_differences.total());
}

/// The two scans at one resolution, with the points at which they are compared.
class Level {
 public:
  Level(const Pyramid& movable, const Pyramid& target, const RobustSettings& settings, double mm, const RobustFit& fit)
      : movable_(movable.nearest_level(mm)),
        target_(target.nearest_level(mm)),
        device_(movable_.device()),
        settings_(settings),
        mm_(mm),
        brightness_(std::sqrt(movable.brightness * target.brightness)) {
    const Halves halves = halves_of(fit.matrix);
    centre_ = (halves.from_movable(movable.centre) + halves.to_target.inverse()(target.centre)) / 2;
    const double side_mm = std::max(extent_mm(movable.levels[0]), extent_mm(target.levels[0]));
    const int side = std::min(static_cast<int>(1.3 * side_mm / mm), most_lattice_side);
    lattice_ = {
        {side, side, side}, Vec3{1, 1, 1} * static_cast<float>(-side_mm / 2), static_cast<float>(side_mm / side)};
    const double gain = std::sqrt(target.brightness / movable.brightness);
    const double top = (JointBins::count - 1) / 2.0;
    bins_ = {static_cast<float>(top / movable.brightness), static_cast<float>(top / target.brightness)};

    // Empty background would shrink the robust scale to its own noise.
    Buffer<u8> useful(device_, side * side * side);
    const auto [one, other] = views(fit.matrix, gain);
    launch(device_, useful.size(),
           MarkUsefulSamples{lattice_, one, other, static_cast<float>(0.15 * brightness_), useful});
    chosen_ = indices_where(device_, useful);
    pairs_ = Buffer<SamplePair>(device_, chosen_.size());
    covered_ = Buffer<u8>(device_, chosen_.size());
    log_differences_ = Buffer<float>(device_, chosen_.size());
  }

  bool has_overlap() const { return chosen_.size() >= least_samples; }

  /// Returns a merit, higher for a better fit.
  double improve(RobustFit& fit, Motion freedom, int iterations) {
    const bool same_contrast =
        settings_.cost == RegistrationCost::robust || settings_.cost == RegistrationCost::least_squares;
    const int steps = steps_per_iteration * iterations;
    return same_contrast ? reduce_differences(fit, freedom, steps) : raise_joint_merit(fit, freedom, steps);
  }

 private:
  struct Halves {
    Affined from_movable, to_target;
  };

  Halves halves_of(const Affined& matrix) const {
    if (!settings_.symmetric) return {matrix, {}};
    const Affined half = square_root(matrix);
    return {half, half};
  }

  std::pair<HalfwayView, HalfwayView> views(const Affined& matrix, double gain) const {
    const Halves halves = halves_of(matrix);
    const Affined uncentring = Affined::translation(centre_);
    return {view_of(movable_, halves.from_movable.inverse() * uncentring, gain),
            view_of(target_, halves.to_target * uncentring, 1 / gain)};
  }

  void sample(const Affined& matrix, double gain) {
    const auto [one, other] = views(matrix, gain);
    launch(device_, chosen_.size(), SampleBothScans{lattice_, chosen_, one, other, pairs_, covered_, log_differences_});
  }

  /// The movable is then read half the motion ahead, and the target half behind.
  Affined moved(const Affined& matrix, const Affined& motion, double factor) const {
    const Halves halves = halves_of(matrix);
    return halves.to_target * Affined::translation(centre_) * exponential(motion, -factor) *
           Affined::translation(-centre_) * halves.from_movable;
  }

  static double length_of(const Affined& motion) {
    return rms_distance(motion, Affined::scaling({}), {}, head_radius_mm);
  }
  double stop_mm() const { return settings_.stop_mm * 0.3 * square(mm_); }

  /// Returns the robust standard deviation of the differences.
  double choose_cutoff(RobustFit& fit) const {
    const auto top = static_cast<float>(std::log(brightness_));
    const Histogram logs = histogram(device_, log_differences_, {top - 8, top + 2}, 500, covered_);
    if (logs.total() < least_samples) return brightness_;
    const double deviation = 1.4826 * std::exp(logs.quantile(0.5));
    double low = least_saturation;
    double high = most_saturation;
    for (int halving = 0; halving < 12; ++halving) {
      const double middle = std::sqrt(low * high);
      (outlier_share(logs, middle * deviation) > settings_.outlier_limit ? low : high) = middle;
    }
    fit.saturation = settings_.saturation.value_or(low);
    fit.cutoff = settings_.cost == RegistrationCost::robust ? fit.saturation * deviation : 1e6 * brightness_;
    return deviation;
  }

  double reduce_differences(RobustFit& fit, Motion freedom, int steps) {
    double deviation = 0;
    for (int step = 0; step < steps; ++step) {
      sample(fit.matrix, std::sqrt(fit.intensity_scale));
      deviation = choose_cutoff(fit);
      const auto products =
          sum(device_, chosen_.size(), SumDifferenceFit{pairs_, covered_, static_cast<float>(fit.cutoff)});
      const MotionFit change =
          solve_for_motion({products.begin(), products.end()}, freedom, settings_.fit_intensity_scale ? 1 : 0);
      const double distance = length_of(change.motion);
      fit.matrix = moved(fit.matrix, change.motion, std::min(1.0, 2 * mm_ / distance));
      if (settings_.fit_intensity_scale) fit.intensity_scale *= std::exp(std::clamp(change.others[0], -0.5, 0.5));
      if (distance < stop_mm()) break;
    }
    return -deviation;
  }

  JointMerit merit_at(const Affined& matrix) {
    sample(matrix, 1);
    Image<i64> counts(device_, {.size = {JointBins::count, JointBins::count, CountJointIntensities::copies}}, 0);
    launch(device_, chosen_.size(), CountJointIntensities{pairs_, covered_, bins_, counts});
    return joint_merit(counts.voxels.download(), JointBins::count, settings_.cost);
  }

  /// The outer product misjudges the step's length, so that is learnt from success and failure.
  double raise_joint_merit(RobustFit& fit, Motion freedom, int steps) {
    JointMerit merit = merit_at(fit.matrix);
    double boost = 2;
    for (int step = 0; step < 2 * steps; ++step) {
      const Image<Vec3> slopes({.size = {JointBins::count, JointBins::count, 1}}, Buffer<Vec3>(device_, merit.slopes));
      const auto products = sum(device_, chosen_.size(), SumJointFit{pairs_, covered_, bins_, slopes});
      const Affined motion = solve_for_motion({products.begin(), products.end()}, freedom, 0).motion;
      const double distance = length_of(motion);
      for (boost = std::min(boost, mm_ / distance);; boost /= 3) {
        if (!(boost * distance > stop_mm())) return merit.value;
        const Affined trial = moved(fit.matrix, motion, boost);
        JointMerit trial_merit = merit_at(trial);
        if (trial_merit.value <= merit.value) continue;
        fit.matrix = trial;
        merit = std::move(trial_merit);
        break;
      }
      boost *= 1.5;
    }
    return merit.value;
  }

  const Image<float>& movable_;
  const Image<float>& target_;
  Device& device_;
  const RobustSettings& settings_;
  double mm_, brightness_;
  /// Of the halfway space; samples' places are relative to it.
  Vec3d centre_;
  SampleLattice lattice_{};
  JointBins bins_{};
  Buffer<i32> chosen_;
  Buffer<SamplePair> pairs_;
  Buffer<u8> covered_;
  Buffer<float> log_differences_;
};

/// Coarsest first.
std::vector<double> level_spacings(const Pyramid& movable, const Pyramid& target, const RobustSettings& settings) {
  const double side_mm = std::min(extent_mm(movable.levels[0]), extent_mm(target.levels[0]));
  double mm = std::max(voxel_mm(movable.levels[0]), voxel_mm(target.levels[0]));
  while (side_mm / mm > settings.most_side + 0.5) mm *= 2;
  std::vector<double> spacings{mm};
  // Under 24 voxels, the blur leaves too little of a head inside the border.
  while (side_mm / (2 * mm) >= std::max(settings.least_side, 24)) spacings.insert(spacings.begin(), mm *= 2);
  return spacings;
}

RobustFit best_orientation(const Pyramid& movable, const Pyramid& target, const RobustSettings& settings, double mm,
                           const RobustFit& start) {
  RobustFit best = start;
  double best_merit = -1e300;
  for (int k = 0; k < 27; ++k) {
    RobustFit fit = start;
    const Vec3d turn = Int3{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}.as<double>() * (pi / 4);
    fit.matrix = start.matrix * Affined::translation(movable.centre) * Affined::rotation(turn) *
                 Affined::translation(-movable.centre);
    Level level(movable, target, settings, mm, fit);
    if (!level.has_overlap()) continue;
    if (const double merit = level.improve(fit, Motion::rigid, settings.iterations); merit > best_merit) {
      best_merit = merit;
      best = fit;
    }
  }
  return best;
}

}  // namespace

Pyramid::Pyramid(const Image<float>& scan) {
  if (std::min({scan.size().x, scan.size().y, scan.size().z}) < 8)
    throw Error("it is under 8 voxels thick; give a whole volume");
  levels.push_back(gaussian_blur(scan, 0.8 * voxel_mm(scan)));
  while (extent_mm(scan) / voxel_mm(levels.back()) > 40) {
    const Image<float> halved = coarsen(levels.back(), 2);
    levels.push_back(gaussian_blur(halved, 0.6 * voxel_mm(halved)));
  }
  const Image<float>& coarse = nearest_level(4 * voxel_mm(scan));
  const auto moments = sum(scan.device(), coarse.size(), SumBrightnessMoments{coarse});
  if (!(moments[3] > 0 && std::isfinite(moments[4]))) throw Error("it is blank, or holds values that are not numbers");
  centre = coarse.geometry.voxel_to_scanner()(Vec3d{moments[0], moments[1], moments[2]} / moments[3]);
  brightness = moments[4] / moments[3];
}

const Image<float>& Pyramid::nearest_level(double mm) const {
  return *std::ranges::min_element(levels, {},
                                   [&](const Image<float>& level) { return std::abs(std::log(voxel_mm(level) / mm)); });
}

Affined square_root(const Affined& matrix) {
  // The iteration of Denman and Beavers.
  const auto mean = [](Affined a, const Affined& b) {
    for (int k = 0; k < 4; ++k) a.column(k) = (a.column(k) + b.column(k)) / 2;
    return a;
  };
  Affined root = matrix;
  Affined inverse_root;
  for (int round = 0; round < 30; ++round)
    inverse_root = mean(inverse_root, std::exchange(root, mean(root, inverse_root.inverse())).inverse());
  if (!(rms_distance(root * root, matrix, {}, 1) < 1e-6))
    throw Error("the transform mirrors or turns by 180 degrees, so it has no halfway space; check the orientations");
  return root;
}

RobustFit register_robustly(const Pyramid& movable, const Pyramid& target, const RobustSettings& settings) {
  RobustFit fit{settings.start.value_or(Affined::translation(target.centre - movable.centre)),
                settings.start_intensity_scale};
  if (settings.fit_intensity_scale && fit.intensity_scale == 1)
    fit.intensity_scale = target.brightness / movable.brightness;
  const std::vector<double> spacings = level_spacings(movable, target, settings);
  if (settings.try_orientations) fit = best_orientation(movable, target, settings, spacings.front(), fit);
  for (const double mm : spacings) {
    Level level(movable, target, settings, mm, fit);
    if (!level.has_overlap() && mm == spacings.back()) throw Error("the two scans do not overlap; give a better start");
    if (!level.has_overlap()) continue;
    // From afar, a free scale would rather shrink a scan than turn it.
    if (mm == spacings.front() && settings.freedom == Motion::affine)
      level.improve(fit, Motion::rigid, settings.iterations);
    level.improve(fit, settings.freedom, mm == spacings.back() ? settings.finest_iterations : 2 * settings.iterations);
  }
  return fit;
}

Image<float> outlier_map(const Pyramid& movable, const Pyramid& target, const RobustFit& fit, const Geometry& grid,
                         const Affined& to_target, bool reversed) {
  const Affined voxel_to_target = to_target * grid.voxel_to_scanner();
  const double gain = std::sqrt(fit.intensity_scale);
  Image<float> outliers(target.levels[0].device(), grid);
  launch(outliers.device(), grid.size,
         MapOutliers{view_of(movable.levels[0], fit.matrix.inverse() * voxel_to_target, gain),
                     view_of(target.levels[0], voxel_to_target, 1 / gain), static_cast<float>(fit.cutoff), reversed,
                     outliers});
  return outliers;
}

}  // namespace gyrus
