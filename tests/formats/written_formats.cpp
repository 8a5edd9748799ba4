#include "formats/parsers.h"
#include "io/colour_table_file.h"
#include "io/gca_file.h"
#include "io/gifti_file.h"
#include "io/morph_file.h"
#include "io/surface_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"

namespace gyrus::test {
namespace {

int below(int limit, Random& random) { return static_cast<int>(random() % limit); }

/// Eighths, which text with three decimals holds exactly.
float number(Random& random) { return static_cast<float>(below(2001, random) - 1000) / 8; }
Vec3 point(Random& random) { return {number(random), number(random), number(random)}; }

template <class Make>
auto several(i64 count, const Make& make) {
  std::vector<decltype(make())> values;
  for (i64 k = 0; k < count; ++k) values.push_back(make());
  return values;
}

Geometry geometry(Random& random) {
  Geometry grid;
  std::shuffle(grid.axes.begin(), grid.axes.end(), random);
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] = 1 + below(4, random);
    grid.voxel_size[axis] = 0.25 * (1 << below(4, random));
    grid.axes.at(axis) = grid.axes.at(axis) * (below(2, random) * 2.0 - 1) + Vec3d{0, 0, 0};
  }
  grid.centre = point(random).as<double>();
  return grid;
}

ColourTable colours(Random& random) {
  int id = -1;
  return {"", several(1 + below(4, random), [&] {
            ++id;
            return ColourEntry{id, format("region-{}", id), 1 + id, below(256, random), below(256, random), 0};
          })};
}

Volume volume(Random& random) {
  Volume made{geometry(random), 1 + below(3, random)};
  made.voxels =
      std::array<Volume::Voxels, 4>{std::vector<u8>(), std::vector<i16>(), std::vector<i32>(), std::vector<float>()}.at(
          below(4, random));
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        values = several(made.geometry.voxel_count() * made.frames, [&] { return static_cast<Value>(random()); });
      },
      made.voxels);
  made.scan = {2000, number(random), number(random), number(random), below(9, random), "talairach.xfm"};
  made.colours = colours(random);
  return made;
}

Surface surface(Random& random) {
  const int count = 3 + below(8, random);
  const auto face = [&] {
    const int first = below(count - 2, random);
    return Int3{first, first + 1, first + 2};
  };
  return {several(count, [&] { return point(random); }),
          several(1 + below(8, random), face),
          geometry(random),
          "filled.mgz",
          below(2, random) == 0,
          static_cast<float>(below(2, random))};
}

Label label(Random& random) {
  return {"bert", "TkReg",
          several(1 + below(6, random), [&] { return LabelPoint{below(99, random), point(random), number(random)}; })};
}

Annotation annotation(Random& random) {
  const ColourTable table = colours(random);
  return {several(1 + below(9, random), [&] { return below(static_cast<int>(table.entries.size()) + 1, random) - 1; }),
          table};
}

Patch patch(Random& random) {
  int vertex = 0;
  return several(1 + below(6, random),
                 [&] { return PatchPoint{vertex += 1 + below(9, random), below(2, random) == 0, point(random)}; });
}

LinearTransform transform(Random& random) {
  const Geometry source = geometry(random);
  return {source.voxel_to_scanner(), source, geometry(random), "a.mgz", "b.mgz", "bert", below(2, random) == 0};
}

Gca atlas(Random& random) {
  Gca gca{.colours = colours(random)};
  gca.geometry.size = {4, 4, 8};
  gca.nodes = {4, {1, 1, 2}};
  gca.priors = {2, {2, 2, 4}};
  const auto fill = [&](auto& grid, const auto& make) {
    for (i64 cell = 0; cell < grid.cell_count(); ++cell) {
      grid.counts.push_back(below(9, random));
      for (int k = below(3, random); k > 0; --k) grid.lists.items.push_back(make(k));
      grid.lists.close_list();
    }
  };
  fill(gca.priors, [](int k) { return LabelShare{k, 0.5F}; });
  fill(gca.nodes, [&](int k) { return LabelGaussian{k, number(random), 4}; });
  for (size_t list = 0; list < 6 * gca.nodes.lists.items.size(); ++list) {
    gca.neighbours.items.push_back({below(3, random), 1});
    gca.neighbours.close_list();
  }
  return gca;
}

Morph morph(Random& random) {
  const auto points = [&] { return several(12, [&] { return point(random); }); };
  return {geometry(random),
          geometry(random),
          "a.mgz",
          "b.gca",
          {2, 3, 2},
          2,
          points(),
          points(),
          several(12, [&] { return below(50, random); }),
          geometry(random).voxel_to_scanner()};
}

Gifti gifti(Random& random) {
  if (below(2, random) == 0) return {.surface = surface(random)};
  if (below(2, random) == 0) return {.annotation = annotation(random)};
  return {.maps = {several(1 + below(9, random), [&] { return number(random); })}};
}

Gifti read_gifti(const Files& files, const std::string& path) { return files.decode(path, decode_gifti); }

void write_gifti(const Files& files, const std::string& path, const Gifti& content) {
  files.write(path, encode_gifti(content, "lh.white"));
}

template <class Value>
Parser format_of(std::string name, Value (*make)(Random&), Value (*read)(const Files&, const std::string&),
                 void (*write)(const Files&, const std::string&, const Value&)) {
  return {
      std::move(name),
      [=](const Files& files, const std::string& path, Random& random) { write(files, path, make(random)); }, read,
      [=](const Files& files, const std::string& from, const std::string& to) { write(files, to, read(files, from)); }};
}

}  // namespace

std::vector<Parser> written_formats() {
  return {
      format_of("volume.mgh", volume, read_volume, write_volume),
      format_of("volume.nii", volume, read_volume, write_volume),
      format_of("packed.mgz", volume, read_volume, write_volume),
      format_of("lh.white", surface, read_surface, write_surface),
      format_of<std::vector<float>>(
          "lh.curv", [](Random& random) { return several(1 + below(9, random), [&] { return number(random); }); },
          read_vertex_values,
          [](const Files& files, const std::string& path, const std::vector<float>& values) {
            write_vertex_values(files, path, values, 7);
          }),
      format_of("lh.cortex.label", label, read_label, write_label),
      format_of("lh.aparc.annot", annotation, read_annotation, write_annotation),
      format_of("lh.patch.3d", patch, read_patch, write_patch),
      format_of("lh.gii", gifti, read_gifti, write_gifti),
      format_of("colours.txt", colours, read_colour_table, write_colour_table),
      format_of("transform.lta", transform, read_transform, write_transform),
      format_of("transform.xfm", transform, read_transform, write_transform),
      format_of("atlas.gca", atlas, read_gca, write_gca),
      format_of("morph.m3d", morph, read_morph, write_morph),
  };
}

}  // namespace gyrus::test
