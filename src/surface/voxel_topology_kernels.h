#pragma once

#include "surface/digital_topology.h"
#include "volume/grid.h"

namespace gyrus {

/// The block around a voxel that is not on the grid's edge, in a mask of zeros and ones.
GYRUS_HD inline digital::Block block_around(const u8* voxel, Int3 size) {
  digital::Block block = 0;
  for (int row = 0; row < 9; ++row) {
    const u8* middle = voxel + (i64{row / 3 - 1} * size.y + row % 3 - 1) * size.x;
    block |= static_cast<u32>(middle[-1] | middle[0] << 1U | middle[1] << 2U) << (3 * row);
  }
  return block;
}

/// How sure it is that a voxel lies on the side where the mask has it, from 0 to 255. Thin parts, and parts that the
/// image does not support, get little.
struct RateCertainty {
  View<const u8> object;
  View<const float> blurred, evidence;
  View<u8> certainty;
  GYRUS_HD void operator()(int i) const {
    const float inside = 0.65F * (2 * blurred[i] - 1) + 0.35F * std::clamp(evidence[i], -1.F, 1.F);
    certainty[i] = static_cast<u8>(std::clamp(128 + 127 * (object[i] != 0 ? inside : -inside), 0.F, 255.F));
  }
};
GYRUS_KERNEL(RateCertainty);

struct FindSurestVoxel {
  View<const u8> object, certainty;
  View<u64> best;
  GYRUS_HD void operator()(int i) const {
    if (object[i] != 0) atomic_max(best[0], u64{certainty[i]} << 32U | static_cast<u32>(i));
  }
};
GYRUS_KERNEL(FindSurestVoxel);

/// A ball inside the object, which is one voxel, and a ball around it, which is all but the grid's edge.
struct StartBalls {
  View<const u64> seed;
  Grid<u8> inner, outer;
  GYRUS_HD void operator()(int x, int y, int z) const {
    inner(x, y, z) = inner.index(x, y, z) == static_cast<u32>(seed[0]) ? 1 : 0;
    const Int3 last = outer.size - Int3{1, 1, 1};
    outer(x, y, z) = x > 0 && y > 0 && z > 0 && x < last.x && y < last.y && z < last.z ? 1 : 0;
  }
};
GYRUS_KERNEL(StartBalls);

/// One of the eight lattices of every second voxel. No two of its voxels are neighbours, so all may change at once.
/// An index takes a run of a row, and skips it for good once nothing in it is left to change.
struct FlipSimpleVoxels {
  Grid<u8> shape;
  Grid<const u8> target, certainty;
  int least_certainty;
  Int3 parity;
  int run;
  Grid<u8> finished;
  View<i32> changed;

  GYRUS_HD void operator()(int part, int row, int slice) const {
    const int y = 2 * row + parity.y + 1;
    const int z = 2 * slice + parity.z + 1;
    if (y >= shape.size.y - 1 || z >= shape.size.z - 1 || finished(2 * part + parity.x, y, z) != 0) return;
    const int stop = std::min(shape.size.x - 1, 2 * run * (part + 1) + 1);
    bool waiting = false;
    bool flipped = false;
    for (int x = 2 * run * part + parity.x + 1; x < stop; x += 2) {
      const i64 i = shape.index(x, y, z);
      if (shape[i] == target[i] || certainty[i] < least_certainty) continue;
      if (can_flip(i)) {
        shape[i] = target[i];
        flipped = true;
      } else {
        waiting = true;
      }
    }
    if (!waiting) finished(2 * part + parity.x, y, z) = 1;
    if (flipped) atomic_max(changed[0], 1);
  }

  GYRUS_HD bool can_flip(i64 i) const {
    const i64 row = shape.size.x;
    const i64 slice = row * shape.size.y;
    const int inside =
        shape[i - 1] + shape[i + 1] + shape[i - row] + shape[i + row] + shape[i - slice] + shape[i + slice];
    return inside != 6 * shape[i] && digital::is_simple(block_around(&shape[i], shape.size));
  }
};
GYRUS_KERNEL(FlipSimpleVoxels);

}  // namespace gyrus
