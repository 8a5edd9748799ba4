#include "registration/skull_fit.h"

#include "registration/skull_fit_kernels.h"
#include "volume/aseg_labels.h"

namespace gyrus {
namespace {

struct Ellipsoid {
  /// From a ball at the origin to the shape, as far as the first two moments tell.
  Affined from_ball;
  double mm3 = 0;
};

Ellipsoid ellipsoid_of(const Image<float>& shares) {
  const auto moments =
      sum(shares.device(), shares.size(), SumShapeMoments{shares, shares.geometry.voxel_to_scanner().as<float>()});
  const auto mean = [&](int row, int column) { return moments[product_count(row) + column] / moments.back(); };
  Affined factor{{}, {}, {}, {mean(3, 0), mean(3, 1), mean(3, 2)}};
  // Cholesky's factor of the covariance.
  for (int column = 0; column < 3; ++column) {
    for (int row = column; row < 3; ++row) {
      double rest = mean(row, column) - factor.offset[row] * factor.offset[column];
      for (int k = 0; k < column; ++k) rest -= factor.column(k)[row] * factor.column(k)[column];
      factor.column(column)[row] = row == column ? std::sqrt(rest) : rest / factor.column(column)[column];
    }
  }
  return {factor, moments.back() * shares.geometry.voxel_volume()};
}

/// The rotation of the polar decomposition, by averaging with the inverse's transpose (Higham 1986).
Affined nearest_rotation(Affined map) {
  for (int step = 0; step < 12; ++step) {
    const double determinant = map.determinant();
    map = {(map.x + cross(map.y, map.z) / determinant) / 2,
           (map.y + cross(map.z, map.x) / determinant) / 2,
           (map.z + cross(map.x, map.y) / determinant) / 2,
           {}};
  }
  return map;
}

}  // namespace

Affined fit_to_skull(const Image<float>& cavity, const Atlas& atlas, const Affined& brain_fit) {
  const Ellipsoid own = ellipsoid_of(cavity);
  const Ellipsoid target =
      ellipsoid_of(prior_of(atlas, [](int label) { return aseg::is_brain(label) || label == aseg::outer_fluid; }));
  const Affined turn = nearest_rotation(target.from_ball.inverse() * brain_fit * own.from_ball);
  const double size =
      std::cbrt(mni305_cavity_mm3 / own.mm3 * own.from_ball.determinant() / target.from_ball.determinant());
  return target.from_ball * Affined::scaling({size, size, size}) * turn * own.from_ball.inverse();
}

}  // namespace gyrus
