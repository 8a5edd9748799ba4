#include "stats/label_statistics.h"

#include "stats/label_statistics_kernels.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {

LabelSummaries summarise_labels(std::span<const i32> labels, std::span<const float> values) {
  LabelSummaries summaries;
  for (size_t start = 0, stop = 0; start < labels.size(); start = stop) {
    while (stop < labels.size() && labels[stop] == labels[start]) ++stop;
    LabelSummary& stored = summaries[labels[start]];
    LabelSummary summary = stored;
    summary.voxels += static_cast<i64>(stop - start);
    for (size_t i = start; i < stop && !values.empty(); ++i) {
      summary.total += values[i];
      summary.squares += square<double>(values[i]);
      summary.lowest = std::min(summary.lowest, values[i]);
      summary.highest = std::max(summary.highest, values[i]);
    }
    stored = summary;
  }
  return summaries;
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
