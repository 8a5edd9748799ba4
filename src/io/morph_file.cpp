#include "io/morph_file.h"

#include "io/geometry_fields.h"
#include "io/path.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

enum Tag : u8 { geometries = 10, position_unit = 11, node_labels = 12, linear_matrix = 31 };
constexpr i32 unit_ras = 1, unit_voxels = 2;
constexpr i32 matrix_tag_of_version_7 = 33;
constexpr size_t file_name_bytes = 512, matrix_bytes = 1600;
constexpr float jacobian_exponent = 20;

struct NodeRecord {
  Vec3 start, position;
  Int3 node;
};

/// `visit(index in the file, index in memory, node)`. Going in strips keeps the transposition in the cache.
template <class Visit>
void for_each_node(Int3 size, const Visit& visit) {
  constexpr int strip = 4;
  for (int y = 0; y < size.y; ++y) {
    for (int first_z = 0; first_z < size.z; first_z += strip) {
      for (int x = 0; x < size.x; ++x) {
        for (int z = first_z; z < std::min(first_z + strip, size.z); ++z)
          visit((i64{x} * size.y + y) * size.z + z, (i64{z} * size.y + y) * size.x + x, Int3{x, y, z});
      }
    }
  }
}

/// Copies big-endian words of four bytes, in either direction.
template <class T>
void copy_big_endian(void* to, const void* from) {
  std::array<u32, sizeof(T) / 4> words{};
  std::memcpy(words.data(), from, sizeof(T));
  if constexpr (std::endian::native == std::endian::little) {
    for (u32& word : words) word = __builtin_bswap32(word);
  }
  std::memcpy(to, words.data(), sizeof(T));
}

void read_geometry(ByteReader& reader, Geometry& geometry, std::string& file) {
  const bool valid = reader.read<i32>() != 0;
  const Geometry stored = read_placement(reader, reader.read<Int3>());
  file = reader.read_text(file_name_bytes);
  if (!valid) return;
  check_grid(stored, 1);
  geometry = stored;
}

void write_geometry(ByteWriter& writer, const Geometry& geometry, const std::string& file) {
  writer.write(i32{1});
  writer.write(geometry.size);
  write_placement(writer, geometry);
  writer.write_text(file, file_name_bytes);
}

Affined read_matrix_text(ByteReader& reader) {
  reader.read<i32>();
  const auto words = split(reader.read_text(reader.read<i64>()));
  Affined matrix;
  for (size_t k = 0; k < 12; ++k) {
    const auto number = k + 1 < words.size() ? parse_number(words[k + 1]) : std::nullopt;
    if (!number) throw Error("its matrix is damaged; make the morph again");
    matrix.column(static_cast<int>(k % 4))[static_cast<int>(k / 4)] = *number;
  }
  return matrix;
}

void write_matrix_text(ByteWriter& writer, const Affined& m) {
  std::string text = "AutoAlign";
  for (int row = 0; row < 3; ++row)
    text += format(" {:10.6f} {:10.6f} {:10.6f} {:10.6f}", m.x[row], m.y[row], m.z[row], m.offset[row]);
  writer.write(matrix_tag_of_version_7);
  writer.write(i64{matrix_bytes});
  writer.write_text(text + " 0.000000 0.000000 0.000000 1.000000", matrix_bytes);
}

void read_tags(ByteReader& reader, Morph& morph) {
  while (reader.remaining() >= 4) {
    const auto tag = reader.read<i32>();
    if (tag == geometries) {
      read_geometry(reader, morph.image, morph.image_file);
      read_geometry(reader, morph.atlas, morph.atlas_file);
    } else if (tag == position_unit) {
      if (reader.read<i32>() != unit_ras) continue;
      const Affine to_voxels = morph.image.voxel_to_scanner().inverse().as<float>();
      for (Vec3& p : morph.start) p = to_voxels(p);
      for (Vec3& p : morph.position) p = to_voxels(p);
    } else if (tag == node_labels) {
      const char* labels = reader.take(std::ssize(morph.start), 4).data();
      morph.labels.resize(morph.start.size());
      for_each_node(morph.size, [&](i64 in_file, i64 in_memory, Int3) {
        copy_big_endian<i32>(&morph.labels[in_memory], labels + 4 * in_file);
      });
    } else if (tag == linear_matrix) {
      morph.linear = read_matrix_text(reader);
    } else {
      return;
    }
  }
}

}  // namespace

Morph decode_m3z(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.read<float>() != 1) throw Error("it is not an M3Z morph");
  Morph morph;
  morph.size = reader.read<Int3>();
  morph.spacing = reader.read<i32>();
  reader.read<float>();
  if (each_min(each_max(morph.size, {2, 2, 2}), {1024, 1024, 1024}) != morph.size || morph.spacing < 1 ||
      morph.spacing > 64) {
    throw Error("it is damaged: its grid has a side outside 2 to 1024, or a spacing outside 1 to 64");
  }
  const i64 count = i64{morph.size.x} * morph.size.y * morph.size.z;
  const char* records = reader.take(count, sizeof(NodeRecord)).data();
  morph.start.resize(count);
  morph.position.resize(count);
  for_each_node(morph.size, [&](i64 in_file, i64 in_memory, Int3) {
    copy_big_endian<Vec3>(&morph.start[in_memory], records + sizeof(NodeRecord) * in_file);
    copy_big_endian<Vec3>(&morph.position[in_memory], records + sizeof(NodeRecord) * in_file + sizeof(Vec3));
  });
  if (!std::ranges::all_of(morph.position, [](Vec3 p) { return dot(p, p) < 1e12F; }))
    throw Error("it is damaged: a node's position is not a number; make the morph again");
  read_tags(reader, morph);
  return morph;
}

Bytes encode_m3z(const Morph& morph) {
  const size_t count = morph.position.size();
  constexpr size_t header_bytes = 24;
  ByteWriter writer;
  writer.reserve(count * (sizeof(NodeRecord) + 4) + 4096);
  writer.write(1.F);
  writer.write(morph.size);
  writer.write(morph.spacing);
  writer.write(jacobian_exponent);
  writer.pad_to(header_bytes + count * sizeof(NodeRecord));
  writer.write(i32{geometries});
  write_geometry(writer, morph.image, morph.image_file);
  write_geometry(writer, morph.atlas, morph.atlas_file);
  writer.write_array(std::vector<i32>{position_unit, unit_voxels, node_labels});
  std::vector<i32> labels(count);
  if (!morph.labels.empty())
    for_each_node(morph.size, [&](i64 in_file, i64 in_memory, Int3) { labels[in_file] = morph.labels[in_memory]; });
  writer.write_array(labels);
  if (morph.linear) {
    writer.write(i32{linear_matrix});
    write_matrix_text(writer, *morph.linear);
  }
  Bytes bytes = writer.finish();
  for_each_node(morph.size, [&](i64 in_file, i64 in_memory, Int3 node) {
    const NodeRecord record{morph.start[in_memory], morph.position[in_memory], node};
    copy_big_endian<NodeRecord>(&bytes[header_bytes + sizeof record * in_file], &record);
  });
  return bytes;
}

bool is_morph_path(const std::string& path) { return has_ending(path, ".m3z") || has_ending(path, ".m3d"); }

Morph read_morph(const Files& files, const std::string& path) { return files.decode(path, decode_m3z); }

void write_morph(const Files& files, const std::string& path, const Morph& morph) {
  if (!is_morph_path(path)) throw Error("{}: a morph's name must end in .m3z or .m3d", path);
  files.write(path, encode_m3z(morph));
}

}  // namespace gyrus
