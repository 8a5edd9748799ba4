// All-pairs softened gravity, integrated by drift-kick-drift leapfrog.
#pragma once

#include "compute/device.h"
#include "nbody/body.h"

namespace gyrus::nbody {

struct Invariants {
  double kinetic = 0, potential = 0;
  Vec3d momentum;
  /// The sum of m |v|, against which a change of momentum is judged.
  double momentum_scale = 0;

  double energy() const { return kinetic + potential; }
};

/// Bodies that stay on a device. Their state is their positions and velocities alone, so a run that starts from
/// `bodies()` goes on exactly as this one does.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  /// Does not wait for the device.
  virtual void step(double dt) = 0;
  /// Costs about as much as a step.
  virtual Invariants invariants() = 0;
  virtual std::vector<Body> bodies() const = 0;
};

std::unique_ptr<Simulation> make_simulation(Device& device, std::vector<Body> bodies, double softening,
                                            Precision precision);

}  // namespace gyrus::nbody
