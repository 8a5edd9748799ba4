#include "io/surface_file.h"

#include "io/geometry_fields.h"
#include "io/gifti_file.h"
#include "io/mesh_export.h"
#include "io/path.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

constexpr std::string_view triangle_magic = "\xFF\xFF\xFE";
constexpr std::string_view float_quad_magic = "\xFF\xFF\xFD";
/// Also the magic of curv files.
constexpr std::string_view short_quad_magic = "\xFF\xFF\xFF";
enum Tag : u8 {
  scanner_space_tag = 2,
  sized_scanner_space_tag = 4,
  volume_info_tag = 20,
  old_talairach_tag = 30,
  group_area_tag = 32
};

int read_three_bytes(ByteReader& reader) {
  const int high = reader.read<u8>();
  return high * 65536 + reader.read<u16>();
}

std::vector<float> read_hundredths(ByteReader& reader, i64 count) {
  const auto stored = reader.read_array<i16>(count);
  std::vector<float> values(stored.size());
  std::ranges::transform(stored, values.begin(), [](i16 value) { return static_cast<float>(value) / 100; });
  return values;
}

Vec3 read_point(ByteReader& reader, bool as_floats) {
  if (as_floats) return reader.read<Vec3>();
  const auto point = read_hundredths(reader, 3);
  return {point[0], point[1], point[2]};
}

void read_triangles(ByteReader& reader, Surface& surface) {
  reader.read_line();
  if (reader.rest().starts_with('\n')) reader.take(1);
  const auto vertex_count = reader.read<i32>();
  const auto face_count = reader.read<i32>();
  surface.vertices = reader.read_array<Vec3>(vertex_count);
  surface.faces = reader.read_array<Int3>(face_count);
}

void read_quads(ByteReader& reader, bool as_floats, Surface& surface) {
  const int vertex_count = read_three_bytes(reader);
  const int quad_count = read_three_bytes(reader);
  for (int vertex = 0; vertex < vertex_count; ++vertex) surface.vertices.push_back(read_point(reader, as_floats));
  for (int quad = 0; quad < quad_count; ++quad) {
    const auto [a, b, c, d] = std::array{read_three_bytes(reader), read_three_bytes(reader), read_three_bytes(reader),
                                         read_three_bytes(reader)};
    const bool even = std::lround(std::sqrt(1.9 * a) + std::sqrt(3.5 * b)) % 2 == 0;
    surface.faces.push_back({a, b, even ? d : c});
    surface.faces.push_back(even ? Int3{c, d, b} : Int3{a, c, d});
  }
}

void read_tags(ByteReader& reader, Surface& surface) {
  while (reader.remaining() >= 8) {
    const auto tag = reader.read<i32>();
    if (tag == scanner_space_tag) {
      surface.in_scanner_space = reader.read<i32>() != 0;
    } else if (tag == volume_info_tag) {
      VolumeInfo info = read_volume_info(reader);
      surface.geometry = info.geometry;
      surface.volume_file = std::move(info.file);
    } else {
      if (tag <= 1 || reader.remaining() < 8) return;
      const i64 length = tag == old_talairach_tag ? reader.read<i32>() : reader.read<i64>();
      if (length < 0 || static_cast<size_t>(length) > reader.remaining()) return;
      ByteReader payload(reader.take(length));
      if (tag == group_area_tag) surface.group_area = payload.read<float>();
      if (tag == sized_scanner_space_tag) surface.in_scanner_space = payload.read<i32>() != 0;
    }
  }
}

Surface decode_surface(std::string_view bytes) {
  ByteReader reader(bytes);
  Surface surface;
  const std::string_view magic = reader.take(3);
  if (magic == triangle_magic) {
    read_triangles(reader, surface);
  } else if (magic == float_quad_magic || magic == short_quad_magic) {
    read_quads(reader, magic == float_quad_magic, surface);
  } else {
    throw Error("not a surface in FreeSurfer's binary format");
  }
  check_mesh(surface);
  read_tags(reader, surface);
  return surface;
}

std::vector<float> decode_curv(std::string_view bytes) {
  ByteReader reader(bytes);
  if (!bytes.starts_with(short_quad_magic)) {
    const int count = read_three_bytes(reader);
    if (bytes.size() != 6 + 2 * static_cast<size_t>(count)) throw Error("not a file of per-vertex values");
    return read_hundredths(reader.seek(6), count);
  }
  const auto counts = reader.seek(3).read<Int3>();
  if (counts.z != 1) throw Error("not a file with one value per vertex");
  return reader.read_array<float>(counts.x);
}

Patch decode_patch(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto first = reader.read<i32>();
  const bool as_floats = first < 0;
  const i32 count = as_floats ? reader.read<i32>() : first;
  if (first < -1 || count <= 0) throw Error("not a patch file, or an empty one");
  Patch patch;
  for (int index = 0; index < count; ++index) {
    const i64 code = reader.read<i32>();
    patch.push_back({static_cast<int>(std::abs(code) - 1), code < 0, read_point(reader, as_floats)});
    if (code == 0 || !std::isfinite(length(patch.back().position)))
      throw Error("point {} of the patch is damaged", index);
  }
  return patch;
}

Surface decode_gifti_surface(std::string_view text) {
  std::optional<Surface> surface = decode_gifti(text).surface;
  if (!surface) throw Error("it holds no surface");
  check_mesh(*surface);
  return std::move(*surface);
}

std::vector<float> decode_gifti_values(std::string_view text) {
  auto maps = decode_gifti(text).maps;
  if (maps.size() != 1) throw Error("it holds {} maps instead of one", maps.size());
  return std::move(maps[0]);
}

}  // namespace

void check_mesh(const Surface& surface) {
  if (surface.vertices.empty() || surface.faces.empty()) throw Error("the surface is empty");
  for (const Vec3 p : surface.vertices) {
    constexpr float farthest_mm = 10000;
    if (!std::isfinite(p.x + p.y + p.z) || std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > farthest_mm) {
      throw Error("it has a vertex at ({}, {}, {}); the file is damaged or is not a surface", p.x, p.y, p.z);
    }
  }
  for (const Int3 face : surface.faces) {
    if (std::min({face.x, face.y, face.z}) < 0 || std::max({face.x, face.y, face.z}) >= std::ssize(surface.vertices)) {
      throw Error("it has a face with the vertices {}, {} and {} of {}; the file is damaged or is not a surface",
                  face.x, face.y, face.z, surface.vertices.size());
    }
  }
}

bool names_volume(const std::string& path) {
  return std::ranges::any_of(std::array{".mgh", ".mgz", ".nii", ".nii.gz"},
                             [&](const char* ending) { return has_ending(path, ending); });
}

Surface read_surface(const Files& files, const std::string& path) {
  return files.decode(path, names_gifti(path) ? decode_gifti_surface : decode_surface);
}

void write_surface(const Files& files, const std::string& path, const Surface& surface) {
  if (names_gifti(path))
    return files.write(path, encode_gifti({.surface = surface, .hemisphere = hemisphere_of(path)}, file_name_of(path)));
  if (has_ending(path, ".stl")) return files.write(path, encode_stl(surface));
  if (has_ending(path, ".asc")) return files.write(path, encode_ascii_surface(surface));
  for (const char* ending : {".vtk", ".geo", ".tri", ".ico"}) {
    if (has_ending(path, ending))
      throw Error("{}: surfaces cannot be written as {}; choose a name without that ending", path, ending);
  }
  ByteWriter writer;
  writer.write_text(triangle_magic);
  writer.write_text("created by gyrus\n\n");
  writer.write(static_cast<i32>(surface.vertices.size()));
  writer.write(static_cast<i32>(surface.faces.size()));
  writer.write_array(surface.vertices);
  writer.write_array(surface.faces);
  writer.write_array<i32>({scanner_space_tag, surface.in_scanner_space ? 1 : 0, volume_info_tag});
  writer.write_text(volume_info_text({surface.geometry, surface.volume_file}));
  if (surface.group_area > 0) {
    writer.write<i32>(group_area_tag);
    writer.write<i64>(sizeof(float));
    writer.write(surface.group_area);
  }
  files.write(path, writer.finish());
}

std::vector<float> read_vertex_values(const Files& files, const std::string& path) {
  if (names_gifti(path)) return files.decode(path, decode_gifti_values);
  return names_volume(path) ? read_volume(files, path).as_floats() : files.decode(path, decode_curv);
}

std::vector<float> read_vertex_values(const Files& files, const std::string& path, size_t vertex_count) {
  auto values = read_vertex_values(files, path);
  if (values.size() != vertex_count) {
    throw Error("{}: it has {} values but the surface has {} vertices; make it again from this surface", path,
                values.size(), vertex_count);
  }
  return values;
}

void write_vertex_values(const Files& files, const std::string& path, const std::vector<float>& values,
                         size_t face_count) {
  if (names_gifti(path))
    return files.write(path, encode_gifti({.maps = {values}, .hemisphere = hemisphere_of(path)}, file_name_of(path)));
  const auto count = static_cast<i32>(values.size());
  if (names_volume(path)) {
    Volume volume;
    volume.geometry.size = {count, 1, 1};
    volume.voxels = values;
    write_volume(files, path, volume);
    return;
  }
  ByteWriter writer;
  writer.write_text(short_quad_magic);
  writer.write(Int3{count, static_cast<i32>(face_count), 1});
  writer.write_array(values);
  files.write(path, writer.finish());
}

Patch read_patch(const Files& files, const std::string& path) { return files.decode(path, decode_patch); }

void write_patch(const Files& files, const std::string& path, const Patch& patch) {
  ByteWriter writer;
  writer.write_array<i32>({-1, static_cast<i32>(patch.size())});
  for (const PatchPoint& point : patch) {
    writer.write<i32>(point.on_border ? -(point.vertex + 1) : point.vertex + 1);
    writer.write(point.position);
  }
  files.write(path, writer.finish());
}

std::string hemisphere_of(const std::string& path) {
  const std::string name = lower_case(file_name_of(path));
  if (name.starts_with('l')) return "lh";
  return name.starts_with('r') ? "rh" : "";
}

std::string path_beside_surface(const std::string& name, const std::string& input_surface) {
  if (name.find('/') != std::string::npos) return name;
  const std::string hemisphere = hemisphere_of(input_surface);
  const bool keep_name = hemisphere.empty() || name.starts_with("lh.") || name.starts_with("rh.");
  return folder_of(input_surface) + "/" + (keep_name ? name : hemisphere + "." + name);
}

}  // namespace gyrus
