#include "io/geometry_fields.h"

#include "io/volume_file.h"

namespace gyrus {
namespace {

/// What follows `key =` on the next line that is not blank.
std::string read_field(ByteReader& reader, std::string_view key) {
  std::string_view line;
  while (split(line).empty() && reader.remaining() > 0) line = reader.read_line();
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos || split(lower_case(line.substr(0, equals))) != std::vector{std::string(key)}) {
    throw Error("its volume info lacks the line '{} = ...'", key);
  }
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t", equals + 1)));
  return std::string(line.substr(0, line.find_last_not_of(" \t\r") + 1));
}

Vec3d read_triple(ByteReader& reader, std::string_view key) {
  const auto words = split(read_field(reader, key));
  Vec3d triple;
  for (size_t k = 0; k < 3; ++k) {
    const auto number = k < words.size() ? parse_number(words[k]) : std::nullopt;
    if (!number) throw Error("the line '{}' of its volume info needs three numbers", key);
    triple[static_cast<int>(k)] = *number;
  }
  return triple;
}

std::string triple_text(Vec3d v) { return format("{:.15e} {:.15e} {:.15e}", v.x, v.y, v.z); }

}  // namespace

Geometry read_placement(ByteReader& reader, Int3 size) {
  const auto fields = reader.read_array<Vec3>(5);
  return {size,
          fields[0].as<double>(),
          {fields[1].as<double>(), fields[2].as<double>(), fields[3].as<double>()},
          fields[4].as<double>()};
}

void write_placement(ByteWriter& writer, const Geometry& geometry) {
  for (const Vec3d field : {geometry.voxel_size, geometry.axes[0], geometry.axes[1], geometry.axes[2], geometry.centre})
    writer.write(field.as<float>());
}

VolumeInfo read_volume_info(ByteReader& reader) {
  const bool valid = read_field(reader, "valid").starts_with('1');
  VolumeInfo info{{}, read_field(reader, "filename")};
  Geometry geometry;
  geometry.size = each_min(each_max(read_triple(reader, "volume"), {0, 0, 0}), {2e9, 2e9, 2e9}).as<int>();
  geometry.voxel_size = read_triple(reader, "voxelsize");
  geometry.axes = {read_triple(reader, "xras"), read_triple(reader, "yras"), read_triple(reader, "zras")};
  geometry.centre = read_triple(reader, "cras");
  if (valid) {
    check_grid(geometry, 1);
    info.geometry = geometry;
  }
  return info;
}

std::string volume_info_text(const VolumeInfo& info) {
  const Geometry grid = info.geometry.value_or(Geometry{});
  // nibabel splits each line at '=', and a newline would end the field.
  const std::string file = replace_all(replace_all(info.file, "=", "_"), "\n", " ");
  return format(
      "valid = {}\nfilename = {}\nvolume = {} {} {}\nvoxelsize = {}\nxras   = {}\nyras   = {}\nzras   = {}\ncras   = "
      "{}\n",
      info.geometry ? "1  # volume info valid" : "0  # volume info invalid", file, grid.size.x, grid.size.y,
      grid.size.z, triple_text(grid.voxel_size), triple_text(grid.axes[0]), triple_text(grid.axes[1]),
      triple_text(grid.axes[2]), triple_text(grid.centre));
}

}  // namespace gyrus
