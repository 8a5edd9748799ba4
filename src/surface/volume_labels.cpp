#include "surface/volume_labels.h"

#include "mesh/mesh.h"
#include "surface/volume_labels_kernels.h"

namespace gyrus {
namespace {

enum class Layers : u8 { white, white_and_pial };

/// Keeps both hemispheres' vertices on the device, ready to be searched.
class CortexSearch {
 public:
  CortexSearch(Device& device, const BothCortices& cortices, Layers layers) {
    for (size_t side = 0; side < cortices.size(); ++side) {
      const LabelledCortex& cortex = cortices[side];
      const int count = static_cast<int>(cortex.white.vertices.size());
      if (count == 0) continue;
      Buffer<Vec3> points(device, layers == Layers::white ? count : 2 * count);
      points.upload(cortex.white.vertices);
      if (layers == Layers::white_and_pial) points.upload(cortex.pial, count);
      const float cell_mm = layers == Layers::white ? 2.5F : 1.8F;
      const Stored& stored =
          stored_[side].emplace(PointGrid(device, points, cell_mm), Buffer<Vec3>(device, points.size()),
                                Buffer<u8>(device, cortex.is_cortex), Buffer<i32>(device, cortex.labels));
      const Mesh mesh(device, cortex.white);
      for (int first = 0; first < points.size(); first += count) {
        update_vertex_normals(mesh, points.view().part(first, count), stored_[side]->normals.view().part(first, count));
      }
      sides[side] = {stored.grid, stored.normals, stored.is_cortex, stored.labels};
    }
  }

  std::array<CortexVertices, 2> sides{};

 private:
  struct Stored {
    PointGrid grid;
    Buffer<Vec3> normals;
    Buffer<u8> is_cortex;
    Buffer<i32> labels;
  };
  std::array<std::optional<Stored>, 2> stored_;
};

Affine to_surface(const Image<i32>& image) { return image.geometry.voxel_to_surface().as<float>(); }

}  // namespace

bool fit_to_ribbon(Image<i32>& segmentation, const Image<u8>& ribbon, const BothCortices& cortices) {
  if (sum(ribbon.device(), ribbon.count(), CountForeignRibbonLabels{ribbon})[0] > 0) return false;
  const CortexSearch search(segmentation.device(), cortices, Layers::white_and_pial);
  launch(segmentation.device(), segmentation.size(),
         FitLabelsToRibbon{search.sides, to_surface(segmentation), ribbon, segmentation});
  return true;
}

void label_cortex(Image<i32>& segmentation, const BothCortices& cortices) {
  const CortexSearch search(segmentation.device(), cortices, Layers::white_and_pial);
  launch(segmentation.device(), segmentation.size(),
         LabelCortexVoxels{search.sides, to_surface(segmentation), segmentation});
}

void label_white_matter(Image<i32>& segmentation, const BothCortices& cortices, float reach_mm) {
  const CortexSearch search(segmentation.device(), cortices, Layers::white);
  launch(segmentation.device(), segmentation.size(),
         LabelWhiteVoxels{search.sides, to_surface(segmentation), reach_mm, segmentation});
}

void relabel_hypointensities(Image<i32>& segmentation, const Mask& in_white) {
  const Image<i32> before = segmentation.clone();
  launch(segmentation.device(), segmentation.size(), MarkBuriedCortex{before, in_white, segmentation});
}

}  // namespace gyrus
