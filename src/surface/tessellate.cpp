#include "surface/tessellate.h"

#include "surface/tessellate_kernels.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {

Surface tessellate(const Mask& object, const Affined& to_surface, Contacts contacts) {
  Device& device = object.device();
  const Box box = measure_mask(object).box;
  if (box.empty()) return {};
  const Mask cropped = crop(object, box);

  std::vector<digital::CornerSheets> sheets;
  for (unsigned pattern = 0; pattern < 256; ++pattern) sheets.emplace_back(pattern);
  const Buffer<digital::CornerSheets> table(device, sheets);
  const CornerLattice lattice{cropped, table, contacts == Contacts::parted};

  const Int3 corners = box.size() + Int3{1, 1, 1};
  const i64 corner_count = i64{corners.x} * corners.y * corners.z;
  Buffer<i32> vertex_counts(device, corner_count);
  Buffer<i32> quad_counts(device, corner_count);
  launch(device, corners, CountAtCorners{lattice, {vertex_counts, corners}, {quad_counts, corners}});
  const Buffer<i32> first_vertex = exclusive_scan(device, vertex_counts);
  const Buffer<i32> first_quad = exclusive_scan(device, quad_counts);

  Buffer<Vec3> vertices(device, first_vertex.download_one(corner_count));
  Buffer<Int3> faces(device, 2 * i64{first_quad.download_one(corner_count)});
  const Affine place = (to_surface * Affined::translation(box.low.as<double>())).as<float>();
  launch(device, corners,
         EmitAtCorners{lattice, {first_vertex, corners}, {first_quad, corners}, place, vertices, faces});
  return {.vertices = vertices.download(), .faces = faces.download()};
}

}  // namespace gyrus
