#pragma once

#include "volume/grid.h"

namespace gyrus {

/// A run of one label starts where the label changes, and every so often, so that none is long work for a thread.
struct MarkLabelRuns {
  View<const i32> labels;
  View<u8> starts;
  GYRUS_HD void operator()(int i) const { starts[i] = i % 256 == 0 || labels[i] != labels[i - 1] ? 1 : 0; }
};
GYRUS_KERNEL(MarkLabelRuns);

struct LabelRun {
  i32 label, voxels;
  float lowest, highest;
  double total, squares;
};

/// `values` may be empty.
struct SummariseLabelRuns {
  View<const i32> labels;
  View<const float> values;
  View<const i32> firsts;
  View<LabelRun> runs;
  GYRUS_HD void operator()(int index) const {
    const int first = firsts[index];
    const int stop = index + 1 < firsts.size() ? firsts[index + 1] : labels.size();
    LabelRun run{labels[first], stop - first, INFINITY, -INFINITY, 0, 0};
    for (int i = first; i < stop && !values.empty(); ++i) {
      run.total += values[i];
      run.squares += square<double>(values[i]);
      run.lowest = std::min(run.lowest, values[i]);
      run.highest = std::max(run.highest, values[i]);
    }
    runs[index] = run;
  }
};
GYRUS_KERNEL(SummariseLabelRuns);

/// Negative labels are no part of the scan.
struct MarkLabelBorders {
  Grid<const i32> labels;
  Grid<const u8> wanted;
  Grid<u8> border;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 here{x, y, z};
    bool matters = false;
    for (int k = 0; k < 6; ++k) {
      const Int3 there = here + face_step(k);
      matters = matters || (labels.clamped(there) != labels(here) && (wanted(here) != 0 || wanted.clamped(there) != 0));
    }
    border(here) = matters && labels(here) >= 0 ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkLabelBorders);

/// `share` of a voxel leaves its own label, and goes to the other if that touches it by a face.
struct SharedVoxel {
  i32 own, other;
  float share;
  i32 touches;
};

/// The voxels lie at least reach + 1 inside the grid.
struct ShareBorderVoxels {
  static constexpr int reach = 7;
  Grid<const i32> labels;
  Grid<const float> intensity;
  View<const i32> voxels;
  View<SharedVoxel> shared;

  struct Local {
    float count, mean;
  };

  GYRUS_HD Local around(Int3 centre, int label) const {
    // One lane more than the window, to fill the vector units.
    constexpr int lanes = 2 * reach + 2;
    std::array<float, lanes> counts{};
    std::array<float, lanes> totals{};
    for (int dz = -reach; dz <= reach; ++dz) {
      for (int dy = -reach; dy <= reach; ++dy) {
        const i64 row = labels.index(centre + Int3{-reach, dy, dz});
        for (int k = 0; k < lanes; ++k) {
          const float inside = labels[row + k] == label ? 1.F : 0.F;
          counts[k] += inside;
          totals[k] += inside * intensity[row + k];
        }
      }
    }
    Local local{0, 0};
    for (int k = 0; k < lanes - 1; ++k) local = {local.count + counts[k], local.mean + totals[k]};
    return {local.count, local.mean / local.count};
  }

  /// The lowest label above `after` among the 27 voxels, or `after` if there is none.
  GYRUS_HD int next_label(Int3 centre, int after) const {
    int next = after;
    for (int k = 0; k < 27; ++k) {
      const int label = labels(centre + Int3{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1});
      if (label > after && (next == after || label < next)) next = label;
    }
    return next;
  }

  GYRUS_HD void operator()(int index) const {
    const Int3 here = labels.position(voxels[index]);
    const float value = intensity(here);
    SharedVoxel result{labels(here), labels(here), 0, 0};
    const float own_mean = around(here, result.own).mean;
    // Of the structures on the far side of the voxel's intensity, the commonest nearby.
    float commonest = 0;
    for (int before = -1, label = next_label(here, before); label != before;
         before = label, label = next_label(here, before)) {
      if (label == result.own) continue;
      const Local other = around(here, label);
      if (other.count <= commonest || (other.mean - value) * (own_mean - value) >= 0) continue;
      commonest = other.count;
      result.other = label;
      result.share = (own_mean - value) / (own_mean - other.mean);
    }
    for (int k = 0; k < 6; ++k) result.touches |= labels(here + face_step(k)) == result.other ? 1 : 0;
    shared[index] = result;
  }
};
GYRUS_KERNEL(ShareBorderVoxels);

}  // namespace gyrus
