// The sampling of Aarseth, Hénon and Wielen (1974).
#include "nbody/plummer.h"

#include "compute/random.h"

namespace gyrus::nbody {
namespace {

/// One body's own random numbers, in (0, 1).
class Draws {
 public:
  Draws(u64 seed, int body) : key_(random_bits(seed, body)) {}

  double next() { return (static_cast<double>(random_bits(key_, used_++) >> 12U) + 0.5) * 0x1p-52; }

  Vec3d direction() {
    const double z = 2 * next() - 1;
    const double angle = 2 * pi * next();
    return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
  }

  /// As a share of the escape speed. The density q² (1 - q²)^3.5 stays below 0.1.
  double speed_share() {
    while (true) {
      const double share = next();
      if (0.1 * next() < square(share) * std::pow(1 - square(share), 3.5)) return share;
    }
  }

 private:
  u64 key_;
  u64 used_ = 0;
};

}  // namespace

std::vector<Body> plummer_sphere(int count, u64 seed) {
  constexpr double core_radius = 3 * pi / 16;
  constexpr double mass_inside_edge = 0.999;  // the rest would lie arbitrarily far out
  std::vector<Body> bodies(count);
  Body centre;
  for (int index = 0; index < count; ++index) {
    Draws draws(seed, index);
    const double radius = core_radius / std::sqrt(std::pow(mass_inside_edge * draws.next(), -2.0 / 3) - 1);
    const double speed = draws.speed_share() * std::sqrt(2 / std::hypot(radius, core_radius));
    bodies[index] = {1.0 / count, draws.direction() * radius, draws.direction() * speed};
    centre.position += bodies[index].position / count;
    centre.velocity += bodies[index].velocity / count;
  }
  for (Body& body : bodies) {
    body.position -= centre.position;
    body.velocity -= centre.velocity;
  }
  return bodies;
}

}  // namespace gyrus::nbody
