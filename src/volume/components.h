#pragma once

#include "volume/image.h"

namespace gyrus {

enum class Connectivity : u8 { faces = 6, edges = 18, corners = 26 };

/// For each voxel, the lowest voxel index of its component, or -1 where the value is 0. Neighbours join only if
/// their values are equal, so one call serves a whole label volume.
Image<i32> connected_components(const Image<u8>& values, Connectivity connectivity = Connectivity::faces);

/// The size of each component, stored at its lowest voxel index; 0 elsewhere.
Buffer<i32> component_sizes(const Image<i32>& components);

/// Of a mask of zeros and ones.
Mask largest_component(const Mask& mask, Connectivity connectivity = Connectivity::faces);

/// Adds whatever is cut off from the largest part of the outside.
Mask fill_holes(const Mask& mask);

}  // namespace gyrus
