#include "io/colour_table_file.h"
#include "io/geometry_fields.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

constexpr int header_bytes = 284;
/// The file's code for each VoxelType.
constexpr std::array<i32, 4> type_codes{0, 4, 1, 3};
constexpr i32 unsigned_short_code = 10;
constexpr i32 colour_table_tag = 1;
constexpr i32 old_talairach_tag = 30;
constexpr i32 talairach_tag = 31;

Volume::Voxels read_voxels(ByteReader& reader, i32 code, i64 count) {
  if (code == type_codes[0]) return reader.read_array<u8>(count);
  if (code == type_codes[1]) return reader.read_array<i16>(count);
  if (code == type_codes[2]) return reader.read_array<i32>(count);
  if (code == type_codes[3]) return reader.read_array<float>(count);
  if (code != unsigned_short_code)
    throw Error("its voxel type {} is not supported; save it as uchar, short, int or float", code);
  const auto values = reader.read_array<u16>(count);
  return std::vector<i32>(values.begin(), values.end());
}

/// The file may end at any field, and tags that have no length and that we do not know end the reading.
void read_footer(ByteReader& reader, Volume& volume) {
  float field_of_view = 0;
  ScanInfo& scan = volume.scan;
  for (float* field : {&scan.repetition_ms, &scan.flip_radians, &scan.echo_ms, &scan.inversion_ms, &field_of_view}) {
    if (reader.remaining() < 4) return;
    *field = reader.read<float>();
  }
  while (reader.remaining() >= 12) {
    const auto tag = reader.read<i32>();
    if (tag == colour_table_tag) {
      volume.colours = read_binary_colour_table(reader);
      continue;
    }
    if (tag == 0 || tag == 2 || (tag >= 10 && tag <= 12) || tag == 20) return;
    const i64 length = tag == old_talairach_tag ? reader.read<i32>() : reader.read<i64>();
    if (length < 0 || static_cast<size_t>(length) > reader.remaining()) return;
    std::string text = reader.read_text(length);
    if (tag == talairach_tag || tag == old_talairach_tag) scan.talairach_path = std::move(text);
  }
}

/// Returns the code of the voxel type.
i32 read_header(ByteReader& reader, Volume& volume) {
  // The upper bytes of the version hold an intent code.
  if (reader.remaining() < header_bytes || reader.read<u32>() % 256 != 1)
    throw Error("not an MGH volume, though its name says so");
  volume.geometry.size = reader.read<Int3>();
  volume.frames = reader.read<i32>();
  const auto type_code = reader.read<i32>();
  volume.scan.degrees_of_freedom = reader.read<i32>();
  if (reader.read<i16>() > 0) volume.geometry = read_placement(reader, volume.geometry.size);
  check_grid(volume.geometry, volume.frames);
  return type_code;
}

}  // namespace

size_t end_of_mgh_voxels(std::string_view start) {
  ByteReader reader(start);
  Volume volume;
  const i32 code = read_header(reader, volume);
  const size_t voxel_bytes = code == type_codes[0] ? 1 : (code == type_codes[1] || code == unsigned_short_code ? 2 : 4);
  return header_bytes + checked_size(volume.geometry, volume.frames, voxel_bytes);
}

Volume decode_mgh(std::string_view bytes) {
  ByteReader reader(bytes);
  Volume volume;
  const i32 type_code = read_header(reader, volume);
  volume.voxels = read_voxels(reader.seek(header_bytes), type_code, volume.geometry.voxel_count() * volume.frames);
  read_footer(reader, volume);
  return volume;
}

Bytes encode_mgh(const Volume& volume) {
  const ScanInfo& scan = volume.scan;
  ByteWriter writer;
  writer.write<i32>(1);
  writer.write(volume.geometry.size);
  writer.write<i32>(volume.frames);
  writer.write(type_codes.at(volume.voxels.index()));
  writer.write(scan.degrees_of_freedom);
  writer.write<i16>(1);
  write_placement(writer, volume.geometry);
  writer.pad_to(header_bytes);
  std::visit([&](const auto& values) { writer.write_array(values); }, volume.voxels);
  const Vec3 extent = each_product(volume.geometry.size.as<double>(), volume.geometry.voxel_size).as<float>();
  writer.write_array<float>({scan.repetition_ms, scan.flip_radians, scan.echo_ms, scan.inversion_ms,
                             std::max({extent.x, extent.y, extent.z})});
  if (!scan.talairach_path.empty()) {
    writer.write(talairach_tag);
    writer.write(static_cast<i64>(scan.talairach_path.size() + 1));
    writer.write_text(scan.talairach_path, scan.talairach_path.size() + 1);
  }
  if (volume.colours) {
    writer.write(colour_table_tag);
    write_binary_colour_table(writer, *volume.colours);
  }
  return writer.finish();
}

}  // namespace gyrus
