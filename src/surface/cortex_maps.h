// What is measured at each vertex once the surfaces are placed.
#pragma once

#include "mesh/mesh.h"
#include "volume/image.h"

namespace gyrus {

/// The mean of the distances from the white vertex to the pial surface and from the pial vertex to the white
/// surface, each at most `most_mm`.
Buffer<float> cortical_thickness(const Mesh& mesh, View<const Vec3> white, View<const Vec3> pial, float most_mm);

Buffer<float> vertex_volumes(const Mesh& mesh, View<const Vec3> white, View<const Vec3> pial);

/// Whether the surface counts as cortex where it lines the hippocampus and amygdala.
enum class Limbic : u8 { left_out, included };

/// 1 in the cortex and 0 on the medial wall, each one connected piece. `side` is -1 for left and 1 for right.
std::vector<u8> find_cortex(const Mesh& mesh, View<const Vec3> points, const Image<i32>& labels, int side,
                            Limbic limbic);

}  // namespace gyrus
