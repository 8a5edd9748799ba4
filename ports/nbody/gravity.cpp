#include "nbody/gravity.h"

#include "compute/launch.h"
#include "compute/launch_ranges.h"
#include "nbody/gravity_lanes.h"

namespace gyrus::nbody {
namespace {

/// Units in which the system's size and largest mass are near 1, so that metres and kilograms cannot overflow a
/// float. They are powers of four, which change no digit of any result.
struct Units {
  double length, mass, speed;

  static Units for_system(const std::vector<Body>& bodies, double softening) {
    double extent = softening;
    double heaviest = 0;
    for (const Body& body : bodies) {
      extent = std::max({extent, std::abs(body.position.x), std::abs(body.position.y), std::abs(body.position.z)});
      heaviest = std::max(heaviest, body.mass);
    }
    const auto power_of_four = [](double value) { return value > 0 ? std::ldexp(1.0, std::ilogb(value) / 2 * 2) : 1; };
    const double length = power_of_four(extent);
    const double mass = power_of_four(heaviest);
    return {length, mass, std::sqrt(mass) / std::sqrt(length)};
  }
};

/// 64 slices make 2,080 pairs, which fill a large GPU. The number does not depend on the card, so neither do the sums.
int slices_for(const Device& device, int count) {
  return device.is_gpu() ? std::min((count + tile_size - 1) / tile_size, 64) : 1;
}

template <class Real>
class Leapfrog : public Simulation {
 public:
  Leapfrog(Device& device, std::vector<Body> bodies, double softening)
      : device_(device),
        given_(std::move(bodies)),
        count_(static_cast<int>(given_.size())),
        slices_(slices_for(device, count_)),
        units_(Units::for_system(given_, softening)),
        squared_softening_(static_cast<Real>(square(softening / units_.length))),
        field_(device, i64{3} * slices_ * count_) {
    std::vector<PointMass<Real>> points;
    std::vector<Vector3<Real>> velocities;
    for (const Body& body : given_) {
      points.push_back({(body.position / units_.length).as<Real>(), static_cast<Real>(body.mass / units_.mass)});
      velocities.push_back((body.velocity / units_.speed).as<Real>());
    }
    points_ = {device, points};
    velocities_ = {device, velocities};
  }

  void step(double dt) override {
    const auto time = static_cast<Real>(dt * units_.speed / units_.length);
    const Drift<Real> half_drift{points_, velocities_, time / 2};
    launch(device_, count_, half_drift);
    launch(device_, count_, Kick<Real>{sum_field<Field::acceleration>(), velocities_, time});
    launch(device_, count_, half_drift);
  }

  Invariants invariants() override {
    const auto totals = sum(device_, count_, AddUpInvariants<Real>{sum_field<Field::potential>(), velocities_});
    const double momentum = units_.mass * units_.speed;
    const double energy = momentum * units_.speed;
    return {totals[0] * energy, totals[1] * energy, Vec3d{totals[2], totals[3], totals[4]} * momentum,
            totals[5] * momentum};
  }

  std::vector<Body> bodies() const override {
    std::vector<Body> now = given_;
    const auto points = points_.download();
    const auto velocities = velocities_.download();
    for (int body = 0; body < count_; ++body) {
      now[body].position = points[body].position.template as<double>() * units_.length;
      now[body].velocity = velocities[body].template as<double>() * units_.speed;
    }
    return now;
  }

 private:
  template <Field Kind>
  SumField<Real, Kind> sum_field() {
    const SumField<Real, Kind> kernel{points_, squared_softening_, slices_, field_};
    launch_ranges<sum_in_lanes<SumField<Real, Kind>>>(device_, count_, kernel);
    return kernel;
  }

  Device& device_;
  std::vector<Body> given_;
  int count_, slices_;
  Units units_;
  Real squared_softening_;
  Buffer<Real> field_;
  Buffer<PointMass<Real>> points_;
  Buffer<Vector3<Real>> velocities_;
};

}  // namespace

std::unique_ptr<Simulation> make_simulation(Device& device, std::vector<Body> bodies, double softening,
                                            Precision precision) {
  if (precision == Precision::single) return std::make_unique<Leapfrog<float>>(device, std::move(bodies), softening);
  return std::make_unique<Leapfrog<double>>(device, std::move(bodies), softening);
}

}  // namespace gyrus::nbody
