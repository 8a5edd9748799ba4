// A level has a grid of cells, where the data pull, and a lattice of half its resolution, which holds the
// displacement in its own units. Lattice node n lies on cell 2n.
#pragma once

#include "registration/atlas_cells.h"
#include "volume/voxel_map.h"

namespace gyrus {

/// How likely a cell is to show each intensity, summed over its structures, in fixed point.
struct alignas(16) Likelihoods {
  static constexpr int bins = 32;
  /// The last bin stands for a voxel outside the mask.
  static constexpr int outside_bin = bins - 1;
  static constexpr float bins_to_white = 22;
  /// One, for a density per bin.
  static constexpr float unit = 60000;
  /// Of what is not brain, the share that the mask is expected to have removed.
  static constexpr float masked_share = 0.5F;
  std::array<u16, bins> of;
};

struct TabulateLikelihoods {
  AtlasCells atlas;
  View<const Appearance> appearances;
  float bins_per_intensity;
  Grid<Likelihoods> table;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const auto entries = atlas.at({x, y, z});
    std::array<float, Likelihoods::bins> densities{};
    float outside = 1;
    for (int k = 0; k < entries.size(); ++k) {
      const Appearance look = appearances[entries[k].structure];
      const float mean = look.mean(entries[k]) * bins_per_intensity;
      const float deviation = std::max(look.deviation(entries[k]) * bins_per_intensity, 0.7F);
      const float share = entries[k].prior * (look.brain ? 1 : 1 - Likelihoods::masked_share);
      if (look.brain) outside -= share;
      for (int bin = 0; bin < Likelihoods::bins; ++bin)
        densities[bin] += share * intensity_density(static_cast<float>(bin), mean, deviation);
    }
    densities[Likelihoods::outside_bin] = Likelihoods::masked_share * std::max(outside, 0.F);
    Likelihoods row{};
    for (int bin = 0; bin < Likelihoods::bins; ++bin)
      row.of[bin] = static_cast<u16>(static_cast<int>(std::min(densities[bin], 1.F) * Likelihoods::unit));
    table(x, y, z) = row;
  }
};
GYRUS_KERNEL(TabulateLikelihoods);

/// The weight of neighbour k of 27 when a grid is halved; they add up to 64.
GYRUS_HD inline int halving_weight(Int3 step) {
  return (2 - step.x * step.x) * (2 - step.y * step.y) * (2 - step.z * step.z);
}
GYRUS_HD inline Int3 block_step(int k) { return {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}; }

struct HalveLikelihoods {
  Grid<const Likelihoods> fine;
  Grid<Likelihoods> coarse;
  GYRUS_HD void operator()(int x, int y, int z) const {
    std::array<int, Likelihoods::bins> totals{};
    for (int k = 0; k < 27; ++k) {
      const Likelihoods row = fine.clamped(Int3{x, y, z} * 2 + block_step(k));
      const int weight = halving_weight(block_step(k));
      for (int bin = 0; bin < Likelihoods::bins; ++bin) totals[bin] += weight * row.of[bin];
    }
    Likelihoods row{};
    for (int bin = 0; bin < Likelihoods::bins; ++bin) row.of[bin] = static_cast<u16>(totals[bin] / 64);
    coarse(x, y, z) = row;
  }
};
GYRUS_KERNEL(HalveLikelihoods);

struct SymmetricMatrix {
  /// xx, yy, zz; and yz, zx, xy.
  Vec3 diagonal, across;

  GYRUS_HD static SymmetricMatrix outer(Vec3 v) { return {each_product(v, v), {v.y * v.z, v.z * v.x, v.x * v.y}}; }
  GYRUS_HD Vec3 operator()(Vec3 v) const {
    return each_product(diagonal, v) +
           Vec3{across.z * v.y + across.y * v.z, across.z * v.x + across.x * v.z, across.y * v.x + across.x * v.y};
  }
  GYRUS_HD void add(const SymmetricMatrix& other, float weight) {
    diagonal += other.diagonal * weight;
    across += other.across * weight;
  }
  GYRUS_HD Affine full() const {
    return {{diagonal.x, across.z, across.y}, {across.z, diagonal.y, across.x}, {across.y, across.x, diagonal.z}, {}};
  }
  GYRUS_HD static SymmetricMatrix from(const Affine& m) { return {{m.x.x, m.y.y, m.z.z}, {m.y.z, m.z.x, m.x.y}}; }
};

/// The slope of the log-likelihood over the atlas, and its outer product, which estimates the curvature.
struct Pull {
  Vec3 slope;
  SymmetricMatrix curvature;
};

/// The inner cells at or next to which the atlas expects some brain.
struct MarkInformativeCells {
  Grid<const Likelihoods> table;
  Grid<u8> informative;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 cell{x + 1, y + 1, z + 1};
    u16 least = table(cell).of[Likelihoods::outside_bin];
    for (int k = 0; k < 6; ++k) least = std::min(least, table(cell + face_step(k)).of[Likelihoods::outside_bin]);
    informative(cell) = least < 0.98F * Likelihoods::masked_share * Likelihoods::unit ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkInformativeCells);

struct MeasurePulls {
  /// Explains what no structure does.
  static constexpr float outlier_density = 0.003F * Likelihoods::unit;

  Grid<const Likelihoods> table;
  View<const i32> cells;
  Grid<const float> scan;
  VoxelMap to_scan;
  float bins_per_intensity;
  /// In the scan's voxels, around the cell's centre.
  std::array<Vec3, 4> offsets;
  int samples;
  Grid<Pull> pulls;

  GYRUS_HD Vec3 slope_at(i64 cell, float value) const {
    const float place = value > 0 ? std::min(value * bins_per_intensity, Likelihoods::outside_bin - 1.F)
                                  : static_cast<float>(Likelihoods::outside_bin);
    const int bin = std::min(static_cast<int>(place), Likelihoods::bins - 2);
    const float t = place - static_cast<float>(bin);
    const auto density = [&](i64 at) { return scan.mix(table[at].of[bin], table[at].of[bin + 1], t); };
    const i64 row = table.size.x;
    const i64 slice = row * table.size.y;
    const Vec3 ahead{density(cell + 1), density(cell + row), density(cell + slice)};
    const Vec3 behind{density(cell - 1), density(cell - row), density(cell - slice)};
    // The neighbours' share in the divisor bounds the slope at sharp edges.
    const float around = dot(ahead + behind, {1, 1, 1});
    return (ahead - behind) / (0.5F * density(cell) + around / 12 + outlier_density);
  }

  GYRUS_HD void operator()(int i) const {
    const Vec3 centre = to_scan(table.position(cells[i]).as<float>());
    const float weight = 1 / static_cast<float>(samples);
    Pull pull{};
    for (int k = 0; k < samples; ++k) {
      const Vec3 p = centre + offsets[k];
      const Int3 voxel = round_to_int(p);
      if (!scan.contains(voxel)) continue;
      const Vec3 slope = slope_at(cells[i], scan(voxel) > 0 ? scan.linear(p) : 0);
      pull.slope += slope * weight;
      pull.curvature.add(SymmetricMatrix::outer(slope), weight);
    }
    pulls[cells[i]] = pull;
  }
};
GYRUS_KERNEL(MeasurePulls);

/// One node's part of a Gauss-Newton step: its displacement is `inverse(right_side + its neighbours' pull)`.
struct NodeEquation {
  SymmetricMatrix inverse;
  Vec3 right_side;
};

GYRUS_HD inline float link_stiffness(const Grid<const float>& stiffness, Int3 node, int k) {
  return (stiffness(node) + stiffness(node + face_step(k))) / 2;
}

/// Over the inner nodes; the lattice's border stays where the affine map puts it.
struct SetUpNodeEquations {
  Grid<const Pull> pulls;
  Grid<const Vec3> displacement;
  Grid<const float> stiffness;
  /// Below 1 the steps are longer. The outer product overstates the curvature where the fit is still poor.
  float curvature_weight;
  Grid<NodeEquation> equations;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 node{x + 1, y + 1, z + 1};
    Pull pull{};
    for (int k = 0; k < 27; ++k) {
      const Pull& part = pulls(node * 2 + block_step(k));
      const float weight = static_cast<float>(halving_weight(block_step(k))) / 64;
      pull.slope += part.slope * weight;
      pull.curvature.add(part.curvature, weight);
    }
    Affine jacobian;
    float links = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Int3 step = face_step(2 * axis);
      jacobian.column(axis) += (displacement(node + step) - displacement(node - step)) / 2;
      links += link_stiffness(stiffness, node, 2 * axis) + link_stiffness(stiffness, node, 2 * axis + 1);
    }
    // Cofactors carry a slope over the atlas to one over the displacement, weighted by the scan's volume.
    const Affine cofactors{
        cross(jacobian.y, jacobian.z), cross(jacobian.z, jacobian.x), cross(jacobian.x, jacobian.y), {}};
    Affine carried;
    for (int axis = 0; axis < 3; ++axis)
      carried.column(axis) = cofactors.linear(pull.curvature(cofactors.transposed_linear(Affine{}.column(axis))));
    SymmetricMatrix matrix{{0.02F, 0.02F, 0.02F}, {}};
    matrix.add(SymmetricMatrix::from(carried), curvature_weight / std::max(jacobian.determinant(), 0.1F));
    const Vec3 right_side = matrix(displacement(node)) - cofactors.linear(pull.slope);
    matrix.diagonal += {links, links, links};
    equations(node) = {SymmetricMatrix::from(matrix.full().inverse()), right_side};
  }
};
GYRUS_KERNEL(SetUpNodeEquations);

/// Over-relaxes the inner nodes of one colour of a chessboard.
struct RelaxDisplacements {
  Grid<const NodeEquation> equations;
  Grid<const float> stiffness;
  int colour;
  Grid<Vec3> displacement;

  GYRUS_HD void operator()(int half_x, int y, int z) const {
    const Int3 node{2 * half_x + 1 + (y + z + colour) % 2, y + 1, z + 1};
    if (node.x + 1 >= displacement.size.x) return;
    Vec3 total = equations(node).right_side;
    for (int k = 0; k < 6; ++k) total += displacement(node + face_step(k)) * link_stiffness(stiffness, node, k);
    displacement(node) += (equations(node).inverse(total) - displacement(node)) * 1.5F;
  }
};
GYRUS_KERNEL(RelaxDisplacements);

/// Blends the three in the logarithm, by how much of each lies around a node.
struct BlendStiffness {
  Grid<const float> ventricles, cortex;
  int cells_per_node;
  float of_deep_tissue, of_cortex, of_ventricles;
  Grid<float> stiffness;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 cell = Int3{x, y, z} * cells_per_node;
    const float tissue = of_deep_tissue * std::pow(of_cortex / of_deep_tissue, std::min(cortex(cell), 1.F));
    stiffness(x, y, z) = tissue * std::pow(of_ventricles / tissue, std::min(ventricles(cell), 1.F));
  }
};
GYRUS_KERNEL(BlendStiffness);

/// Positions are rounded to 1/512 voxel, so that the file compresses.
struct FillMorphNodes {
  AtlasCells atlas;
  View<const i32> label_of;
  Int3 origin;
  Affine cell_to_scan;
  Grid<const Vec3> displacement;
  Grid<Vec3> start, position;
  Grid<i32> labels;

  GYRUS_HD static Vec3 rounded(Vec3 p) { return round_to_int(p * 512).as<float>() / 512; }

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 cell = Int3{x, y, z} - origin;
    start(x, y, z) = rounded(cell_to_scan(cell.as<float>()));
    position(x, y, z) = rounded(cell_to_scan(cell.as<float>() + displacement.at_or(cell)));
    const auto entries = atlas.at(cell);
    labels(x, y, z) = entries.empty() ? 0 : label_of[entries[0].structure];
  }
};
GYRUS_KERNEL(FillMorphNodes);

}  // namespace gyrus
