// Tables with the columns m,x,y,z,vx,vy,vz.
#pragma once

#include <string>

#include "nbody/body.h"

namespace gyrus::nbody {

/// The columns may stand in any order, among others.
std::vector<Body> decode_bodies(std::string_view text);

/// With the digits that a run in that precision needs to go on exactly.
std::string encode_bodies(const std::vector<Body>& bodies, Precision precision);

}  // namespace gyrus::nbody
