#include "io/gca_file.h"

#include "io/colour_table_file.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

constexpr i32 no_neighbours_flag = 1;
constexpr i32 start_of_tags = 0xAB2C;
constexpr i32 highest_label = 65535;
enum Tag : u8 { flash_parameters = 1, atlas_type = 2, placement = 3, colour_table = 4 };

i32 read_label(ByteReader& reader, bool one_byte) {
  const i32 label = one_byte ? reader.read<u8>() : reader.read<i32>();
  if (label < 0 || label > highest_label)
    throw Error("it is damaged: byte {} holds label {}", reader.position(), label);
  return label;
}

float read_finite(ByteReader& reader) {
  const auto value = reader.read<float>();
  if (!std::isfinite(value)) throw Error("it is damaged: byte {} holds no number", reader.position());
  return value;
}

int read_spacing(ByteReader& reader) {
  const auto spacing = reader.read<float>();
  if (!(spacing >= 1 && spacing <= 64) || spacing != std::floor(spacing))
    throw Error("its spacing of {} is not a whole number of voxels from 1 to 64; train it with one", spacing);
  return static_cast<int>(spacing);
}

template <class T, class ReadItem>
void read_grid(ByteReader& reader, GcaGrid<T>& grid, const ReadItem& read_item) {
  ByteReader(reader).take(grid.cell_count(), 8);
  grid.counts.reserve(grid.cell_count());
  grid.lists.first.reserve(grid.cell_count() + 1);
  for (i64 cell = 0; cell < grid.cell_count(); ++cell) {
    const auto length = reader.read<i32>();
    grid.counts.push_back(reader.read<i32>());
    for (int k = 0; k < length; ++k) grid.lists.items.push_back(read_item());
    grid.lists.close_list();
  }
}

void read_tags(ByteReader& reader, Gca& gca) {
  if (reader.remaining() < 4 || reader.read<i32>() != start_of_tags) return;
  while (reader.remaining() >= 4) {
    const auto tag = reader.read<i32>();
    if (tag == atlas_type || tag == flash_parameters) {
      reader.take(reader.read<i32>(), 4);
    } else if (tag == colour_table) {
      gca.colours = read_binary_colour_table(reader);
    } else if (tag == placement) {
      for (Vec3d& axis : gca.geometry.axes) axis = reader.read<Vec3>().as<double>();
      gca.geometry.centre = reader.read<Vec3>().as<double>();
      gca.geometry.size = reader.read<Int3>();
      gca.geometry.voxel_size = reader.read<Vec3>().as<double>();
    } else {
      throw Error("it has the unknown tag {}, which cannot be skipped", tag);
    }
  }
}

template <class T, class WriteItem>
void write_grid(ByteWriter& writer, const GcaGrid<T>& grid, const WriteItem& write_item) {
  for (i64 cell = 0; cell < grid.cell_count(); ++cell) {
    writer.write(static_cast<i32>(grid.lists[cell].size()));
    writer.write(grid.counts[cell]);
    for (const T& item : grid.lists[cell]) write_item(item);
  }
}

}  // namespace

Gca decode_gca(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto version = reader.read<float>();
  if (version != 4 && version != 5) throw Error("it is not a GCA atlas of version 4 or 5");
  const bool short_labels = version == 4;
  Gca gca;
  gca.priors.spacing = read_spacing(reader);
  gca.nodes.spacing = read_spacing(reader);
  reader.read<Int3>();
  gca.nodes.size = reader.read<Int3>();
  if (each_min(each_max(gca.nodes.size, {1, 1, 1}), {1024, 1024, 1024}) != gca.nodes.size)
    throw Error("it is damaged: its grid has a side outside 1 to 1024");
  gca.priors.size = gca.prior_size();
  gca.geometry.size = gca.nodes.size * gca.nodes.spacing;
  if (const auto channels = reader.read<i32>(); channels != 1)
    throw Error("it has {} channels; only atlases of one image are supported", channels);
  const int neighbour_lists = (reader.read<i32>() & no_neighbours_flag) != 0 ? 0 : 6;

  read_grid(reader, gca.nodes, [&] {
    const LabelGaussian gaussian{read_label(reader, short_labels), read_finite(reader), read_finite(reader)};
    for (int list = 0; list < neighbour_lists; ++list) {
      for (auto left = reader.read<i32>(); left > 0; --left)
        gca.neighbours.items.push_back({read_label(reader, false), read_finite(reader)});
      gca.neighbours.close_list();
    }
    return gaussian;
  });
  read_grid(reader, gca.priors, [&] { return LabelShare{read_label(reader, short_labels), read_finite(reader)}; });
  read_tags(reader, gca);
  check_grid(gca.geometry, 1);
  return gca;
}

Bytes encode_gca(const Gca& gca) {
  ByteWriter writer;
  writer.write(Int3{5, gca.priors.spacing, gca.nodes.spacing}.as<float>());
  writer.write(gca.priors.size);
  writer.write(gca.nodes.size);
  writer.write(i32{1});
  writer.write(gca.has_neighbours() ? 0 : no_neighbours_flag);

  i64 list = 0;
  write_grid(writer, gca.nodes, [&](const LabelGaussian& gaussian) {
    writer.write(gaussian);
    for (int direction = 0; gca.has_neighbours() && direction < 6; ++direction, ++list) {
      writer.write(static_cast<i32>(gca.neighbours[list].size()));
      for (const LabelShare& share : gca.neighbours[list]) writer.write(share);
    }
  });
  write_grid(writer, gca.priors, [&](const LabelShare& share) { writer.write(share); });

  writer.write_array(std::vector<i32>{start_of_tags, atlas_type, 1, 0});
  if (gca.colours) {
    writer.write(i32{colour_table});
    write_binary_colour_table(writer, *gca.colours);
  }
  writer.write(i32{placement});
  for (const Vec3d axis : gca.geometry.axes) writer.write(axis.as<float>());
  writer.write(gca.geometry.centre.as<float>());
  writer.write(gca.geometry.size);
  writer.write(gca.geometry.voxel_size.as<float>());
  return writer.finish();
}

Gca read_gca(const Files& files, const std::string& path) { return files.decode(path, decode_gca); }

void write_gca(const Files& files, const std::string& path, const Gca& gca) { files.write(path, encode_gca(gca)); }

}  // namespace gyrus
