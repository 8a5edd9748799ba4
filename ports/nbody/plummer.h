#pragma once

#include "nbody/body.h"

namespace gyrus::nbody {

/// Equal masses in equilibrium, at rest about the origin, in standard units: G = 1, mass 1, energy -1/4.
std::vector<Body> plummer_sphere(int count, u64 seed);

}  // namespace gyrus::nbody
