#pragma once

#include "volume/voxel_map.h"

namespace gyrus {

/// Whether any of the eight values from `low` on, all inside the grid, is set.
GYRUS_HD inline bool any_corner_set(const Grid<const u8>& flags, Int3 low) {
  const i64 first = flags.index(low);
  int found = 0;
  for (int k = 0; k < 8; ++k) found |= flags[first + flags.index(k % 2, k / 2 % 2, k / 4)];
  return found != 0;
}

/// Marks the cells with a moved node whose least Jacobian is under `floor`, unless it was worse `before`.
struct MarkSqueezedCells {
  static constexpr int sums = 1;
  Grid<const Vec3> before, after;
  Grid<const u8> moved;
  float floor;
  Grid<u8> squeezed;

  GYRUS_HD static float least_jacobian(const Grid<const Vec3>& displacement, Int3 cell) {
    auto corners = displacement.corners(cell);
    for (int k = 0; k < 8; ++k) corners[k] += Int3{k % 2, k / 2 % 2, k / 4}.as<float>();
    return smallest_corner_jacobian(corners);
  }

  GYRUS_HD void operator()(int x, int y, int z, Sums<sums>& total) const {
    bool bad = false;
    if (moved.empty() || any_corner_set(moved, {x, y, z})) {
      const float least = least_jacobian(after, {x, y, z});
      // The allowance covers rounding, so that a cell that is back where it was always passes.
      bad = least < floor && (before.empty() || least < 0.9999F * least_jacobian(before, {x, y, z}));
    }
    squeezed(x, y, z) = bad ? 1 : 0;
    total[0] += bad ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkSqueezedCells);

/// Over the inner nodes.
struct ShortenSteps {
  Grid<const Vec3> before;
  Grid<const u8> squeezed;
  float kept;
  Grid<Vec3> after;
  Grid<u8> moved;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const bool shorten = any_corner_set(squeezed, {x, y, z});
    const Int3 node{x + 1, y + 1, z + 1};
    moved(node) = shorten ? 1 : 0;
    if (shorten) after(node) = before(node) + (after(node) - before(node)) * kept;
  }
};
GYRUS_KERNEL(ShortenSteps);

struct DoubleLattice {
  Grid<const Vec3> coarse;
  Grid<Vec3> fine;
  GYRUS_HD void operator()(int x, int y, int z) const { fine(x, y, z) = coarse.linear(voxel_centre(x, y, z) / 2) * 2; }
};
GYRUS_KERNEL(DoubleLattice);

/// Over the inner nodes: those of squeezed cells move halfway to their neighbours' mean, and all are scaled.
struct EaseSqueezedCells {
  Grid<const Vec3> before;
  Grid<const u8> squeezed;
  float scale;
  Grid<Vec3> after;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 node{x + 1, y + 1, z + 1};
    Vec3 value = before(node);
    if (any_corner_set(squeezed, {x, y, z})) {
      value *= 0.5F;
      for (int k = 0; k < 6; ++k) value += before(node + face_step(k)) / 12;
    }
    after(node) = value * scale;
  }
};
GYRUS_KERNEL(EaseSqueezedCells);

}  // namespace gyrus
