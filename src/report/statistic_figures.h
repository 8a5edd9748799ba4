// Figures of a sig map, with a colour bar. An empty mask means all.
#pragma once

#include "mesh/surface.h"

namespace gyrus {

/// The values whose size reaches `threshold`, over sulci in a darker grey.
std::string html_overlay(const Surface& surface, const std::string& hemisphere, const std::vector<float>& folding,
                         const std::vector<u8>& mask, const std::vector<float>& sig, double threshold);

/// The greatest of them along each axis, over the mask's shadow.
std::string html_projections(const Geometry& grid, const std::vector<u8>& mask, const std::vector<float>& sig,
                             double threshold);

}  // namespace gyrus
