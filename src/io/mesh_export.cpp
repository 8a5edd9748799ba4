#include "io/mesh_export.h"

namespace gyrus {

Bytes encode_stl(const Surface& surface) {
  ByteWriter writer(std::endian::little);
  writer.write_text("created by gyrus", 80);
  writer.write(static_cast<u32>(surface.faces.size()));
  for (const Int3 face : surface.faces) {
    const auto [a, b, c] = std::array{surface.vertices[face.x], surface.vertices[face.y], surface.vertices[face.z]};
    for (const Vec3 triple : {normalized(cross(b - a, c - a)), a, b, c}) writer.write(triple);
    writer.write<u16>(0);
  }
  return writer.finish();
}

Bytes encode_ascii_surface(const Surface& surface) {
  Bytes text = format("#!ascii version of a surface\n{} {}\n", surface.vertices.size(), surface.faces.size());
  for (const Vec3 p : surface.vertices) text += format("{:f}  {:f}  {:f}  0\n", p.x, p.y, p.z);
  for (const Int3 face : surface.faces) text += format("{} {} {} 0\n", face.x, face.y, face.z);
  return text;
}

Bytes encode_ascii_values(const Surface& surface, const std::vector<float>& values) {
  Bytes text;
  for (size_t vertex = 0; vertex < values.size(); ++vertex) {
    const Vec3 p = surface.vertices[vertex];
    text += format("{:03} {:.5f} {:.5f} {:.5f} {:.5f}\n", vertex, p.x, p.y, p.z, values[vertex]);
  }
  return text;
}

}  // namespace gyrus
