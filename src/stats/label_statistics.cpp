#include "stats/label_statistics.h"

#include <unordered_map>

#include "stats/label_statistics_kernels.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {

LabelSummaries summarise_labels(const Image<i32>& labels, const Image<float>& values) {
  Device& device = labels.device();
  Mask starts(device, labels.geometry);
  launch(device, labels.count(), MarkLabelRuns{labels, starts});
  const Buffer<i32> firsts = indices_where(device, starts);
  Buffer<LabelRun> runs(device, firsts.size());
  launch(device, runs.size(), SummariseLabelRuns{labels, values, firsts, runs});
  std::unordered_map<int, LabelSummary> summaries;
  for (const LabelRun& run : runs.download()) {
    LabelSummary& summary = summaries[run.label];
    summary = {summary.voxels + run.voxels, summary.total + run.total, summary.squares + run.squares,
               std::min(summary.lowest, run.lowest), std::max(summary.highest, run.highest)};
  }
  return {summaries.begin(), summaries.end()};
}

std::map<int, double> partial_volume_changes(const Image<i32>& labels, const Image<float>& intensity,
                                             const std::vector<int>& wanted) {
  Device& device = labels.device();
  const Mask is_wanted = where_labels(labels, wanted);
  const Box box = measure_mask(is_wanted).box.grown(ShareBorderVoxels::reach + 2);
  const Image<i32> near = masked(crop(labels, box), crop(Mask(device, labels.geometry, 1), box), -1);
  Mask border(device, near.geometry);
  launch(device, near.size(), MarkLabelBorders{near, crop(is_wanted, box), border});
  const Buffer<i32> voxels = indices_where(device, border);
  Buffer<SharedVoxel> shared(device, voxels.size());
  launch(device, voxels.size(), ShareBorderVoxels{near, crop(intensity, box), voxels, shared});

  std::map<int, double> changes;
  for (const SharedVoxel& voxel : shared.download()) {
    if (voxel.share == 0) continue;
    changes[voxel.own] -= voxel.share;
    if (voxel.touches != 0) changes[voxel.other] += voxel.share;
  }
  std::erase_if(changes, [&](const auto& change) { return std::ranges::count(wanted, change.first) == 0; });
  return changes;
}

}  // namespace gyrus
