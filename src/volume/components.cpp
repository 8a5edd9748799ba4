#include "volume/components.h"

#include "volume/components_kernels.h"
#include "volume/mask.h"

namespace gyrus {

Image<i32> connected_components(const Image<u8>& values, Connectivity connectivity) {
  Device& device = values.device();
  const int most_steps = connectivity == Connectivity::faces ? 1 : (connectivity == Connectivity::edges ? 2 : 3);
  Image<i32> parents(device, values.geometry);
  launch(device, Int3{values.size().y, values.size().z, 1}, LinkRuns{values, parents});
  launch(device, values.size(), JoinRuns{values, most_steps, parents});
  launch(device, values.count(), PointAtRoots{parents});
  return parents;
}

Buffer<i32> component_sizes(const Image<i32>& components) {
  auto sizes = filled<i32>(components.device(), components.count());
  launch(components.device(), Int3{components.size().y, components.size().z, 1}, CountComponentRuns{components, sizes});
  return sizes;
}

Mask largest_component(const Mask& mask, Connectivity connectivity) {
  Device& device = mask.device();
  const Image<i32> components = connected_components(mask, connectivity);
  const Buffer<i32> sizes = component_sizes(components);
  auto best = filled<u64>(device, 1);
  launch(device, mask.count(), FindLargestComponent{sizes, best});
  Mask largest(device, mask.geometry);
  launch(device, mask.count(), MarkLargestComponent{components, best, largest});
  return largest;
}

Mask fill_holes(const Mask& mask) { return inverted(largest_component(inverted(mask))); }

}  // namespace gyrus
