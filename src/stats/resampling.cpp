#include "stats/resampling.h"

#include "surface/folding_atlas.h"

namespace gyrus {

SphereResampler::SphereResampler(Device& device, std::span<const Vec3> sources, std::span<const Vec3> targets,
                                 bool uses_every_source)
    : source_links_(sources.size()), target_links_(targets.size()) {
  const auto link = [&](i32 source, i32 target) {
    links_.push_back({source, target});
    ++source_links_[source];
    ++target_links_[target];
  };
  for (i32 target = 0; const i32 source : nearest_vertices(device, sources, targets)) link(source, target++);
  std::vector<i32> unused;
  std::vector<Vec3> positions;
  for (i32 source = 0; source < std::ssize(sources) && uses_every_source; ++source) {
    if (source_links_[source] > 0) continue;
    unused.push_back(source);
    positions.push_back(sources[source]);
  }
  if (unused.empty()) return;
  for (size_t k = 0; const i32 target : nearest_vertices(device, targets, positions)) link(unused[k++], target);
}

std::vector<float> SphereResampler::operator()(std::span<const float> frames, bool keeps_total) const {
  const size_t count = frames.size() / source_links_.size();
  std::vector<float> result(count * target_links_.size());
  for (size_t frame = 0; frame < count; ++frame) {
    const auto from = frames.subspan(frame * source_links_.size());
    const auto to = std::span(result).subspan(frame * target_links_.size(), target_links_.size());
    for (const auto [source, target] : links_)
      to[target] += keeps_total ? from[source] / static_cast<float>(source_links_[source]) : from[source];
    for (size_t target = 0; target < to.size() && !keeps_total; ++target)
      to[target] /= static_cast<float>(target_links_[target]);
  }
  return result;
}

}  // namespace gyrus
