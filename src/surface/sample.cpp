#include "surface/sample.h"

#include "base/error.h"
#include "segmentation/cerebral_labels.h"
#include "surface/sample_kernels.h"

namespace gyrus {

Buffer<float> sample_along_normals(const Mesh& mesh, View<const Vec3> points, const Image<float>& image,
                                   float offset_mm, View<const float> lengths, float share) {
  Buffer<float> values(mesh.device(), points.size());
  launch(mesh.device(), points.size(),
         SampleAlongNormals{image, image.geometry.voxel_to_surface().inverse().as<float>(), points,
                            vertex_normals(mesh, points), offset_mm, lengths, share, values});
  return values;
}

void clear_vertices_beside(Buffer<u8>& flags, View<const Vec3> points, const Image<u8>& volume, u8 value) {
  launch(
      volume.device(), points.size(),
      ClearVerticesBesideValue{volume, value, volume.geometry.voxel_to_surface().inverse().as<float>(), points, flags});
}

CortexIntensities measure_cortex_intensities(const Mesh& mesh, View<const Vec3> points, const Image<float>& brain,
                                             const Image<u8>& white) {
  Buffer<Vec3> smoothed(mesh.device(), points.size());
  smoothed.copy_from(points);
  smooth(mesh, smoothed, 2);
  auto counted = filled<u8>(mesh.device(), points.size(), 1);
  if (!white.empty()) clear_vertices_beside(counted, points, white, filled_from_labels);
  const auto at = [&](float offset_mm) {
    return histogram(mesh.device(), sample_along_normals(mesh, smoothed, brain, offset_mm), {0, 256}, 1024, counted);
  };
  const auto spread = [](const Histogram& counts) { return (counts.quantile(0.75) - counts.quantile(0.25)) / 1.349F; };
  const Histogram inside = at(-1.25F);
  // Grey matter is the flattest part of the typical profile, which lies nearer in a thin cortex.
  std::vector<Histogram> outside;
  for (const float offset_mm : {0.5F, 0.8F, 1.1F, 1.4F, 1.7F}) outside.push_back(at(offset_mm));
  const auto fall = [&](int k) { return outside[k - 1].quantile(0.5) - outside[k + 1].quantile(0.5); };
  const Histogram& grey = outside[std::ranges::min({3, 2, 1}, {}, fall)];
  CortexIntensities found{inside.quantile(0.5), spread(inside), grey.quantile(0.5), spread(grey)};
  if (found.white < found.grey + 2)
    throw Error(
        "the scan is no brighter inside the surface than outside it; give a normalised T1 scan and its own surface");
  // Zeros tell of the mask, not of the fluid.
  const auto unmasked = [&](float offset_mm, double share) {
    Histogram counts = at(offset_mm);
    counts.counts[0] = 0;
    return counts.quantile(share);
  };
  // Few samples are pure fluid, so its level is held to what T1 contrast allows.
  found.fluid = std::clamp(std::min(unmasked(4, 0.08), unmasked(5.5F, 0.15)), 0.25F * found.grey, 0.5F * found.grey);
  return found;
}

}  // namespace gyrus
