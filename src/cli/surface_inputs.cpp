#include "cli/surface_inputs.h"

#include "cli/installation.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/curvature.h"

namespace gyrus {
namespace {

Volume atlas_volume(std::vector<float> frames) {
  Volume volume;
  volume.geometry.size = {atlas_vertex_count, 1, 1};
  volume.frames = static_cast<int>(frames.size()) / atlas_vertex_count;
  volume.voxels = std::move(frames);
  return volume;
}

}  // namespace

Surface read_sphere(const Context& context, const std::string& path) {
  Surface sphere = read_meshed_surface(context.files, path);
  sphere.vertices = about(path, [&] { return on_standard_sphere(sphere.vertices); });
  return sphere;
}

FoldingMaps read_folding(const Context& context, const std::string& sphere_path, const Surface& sphere) {
  constexpr int smoothing_steps = 3;
  FoldingMaps maps{
      .sulc = read_vertex_values(context.files, path_beside_surface("sulc", sphere_path), sphere.vertices.size())};
  if (!std::ranges::all_of(maps.sulc, [](float depth) { return std::isfinite(depth); })) {
    throw Error("{}: holds values that are not finite; run mris_inflate again",
                path_beside_surface("sulc", sphere_path));
  }
  maps.places = read_vertices_of_same_mesh(context.files, path_beside_surface("smoothwm", sphere_path), sphere);
  const Mesh mesh(context.device(), sphere);
  maps.curv = smoothed_mean_curvature(mesh, Buffer<Vec3>(mesh.device(), maps.places), 2, smoothing_steps).download();
  return maps;
}

std::vector<float> read_label_as_map(const Context& context, const std::string& path, size_t vertex_count) {
  const std::vector<u8> mask = read_label_as_mask(context.files, path, vertex_count);
  return {mask.begin(), mask.end()};
}

RegisteredSubject read_registered(const Context& context, const std::string& subject_folder,
                                  const std::string& hemisphere, const std::string& sphere_name) {
  constexpr int fsaverage_order = 7;
  const std::string path = hemisphere_path(subject_folder + "/surf", hemisphere, sphere_name);
  const bool implied =
      file_name_of(subject_folder) == "fsaverage" && sphere_name == "sphere.reg" && !context.files.exists(path);
  return {path, implied ? icosphere(fsaverage_order) : read_sphere(context, path)};
}

std::string spherical_atlas_path(const std::string& word, const std::string& hemisphere, const std::string& kind) {
  if (!names_default_atlas(word)) {
    if (!has_ending(word, ".tif") && !has_ending(word, ".gcs")) return word;
    throw Error("{}: FreeSurfer's .tif and .gcs atlases are not read; give the word default for the shipped atlas",
                word);
  }
  if (hemisphere.empty())
    throw Error("the sphere's name does not tell which default atlas to use; begin it with lh. or rh.");
  return data_file(format("fsaverage/{}.{}.mgz", hemisphere, kind));
}

FoldingMaps read_folding_atlas(const Context& context, const std::string& path) {
  const Volume volume = read_volume(context.files, path);
  const std::vector<float> values = volume.as_floats();
  if (volume.geometry.voxel_count() != atlas_vertex_count || (volume.frames != 2 && volume.frames != 6) ||
      !std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw Error("{}: not a folding atlas; give a result of mris_make_template, or the word default", path);
  }
  const auto frame = [&](int index) {
    const auto first = values.begin() + i64{index} * atlas_vertex_count;
    return std::vector<float>(first, first + atlas_vertex_count);
  };
  FoldingMaps atlas{frame(0), frame(1)};
  if (volume.frames == 2) return atlas;
  atlas.places.resize(atlas_vertex_count);
  for (int k = 0; k < 3 * atlas_vertex_count; ++k)
    atlas.places[k % atlas_vertex_count][k / atlas_vertex_count] = values[2 * atlas_vertex_count + k];
  atlas.cortex = frame(5);
  return atlas;
}

void write_folding_atlas(const Context& context, const std::string& path, const FoldingMaps& atlas) {
  std::vector<float> values = atlas.sulc;
  values.insert(values.end(), atlas.curv.begin(), atlas.curv.end());
  if (!atlas.places.empty() && !atlas.cortex.empty()) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const Vec3 place : atlas.places) values.push_back(place[axis]);
    }
    values.insert(values.end(), atlas.cortex.begin(), atlas.cortex.end());
  }
  write_volume(context.files, path, atlas_volume(std::move(values)));
}

RegionAtlas read_region_atlas(const Context& context, const std::string& path) {
  const Volume volume = read_volume(context.files, path);
  const std::vector<float> values = volume.as_floats();
  if (volume.geometry.voxel_count() != atlas_vertex_count || volume.frames != 2 * RegionAtlas::candidates ||
      !volume.colours || !std::ranges::all_of(values, [](float value) { return value >= 0 && value < 0x1p24F; })) {
    throw Error("{}: not an atlas of regions; give a result of mris_ca_train, or the word default", path);
  }
  const auto middle = values.begin() + RegionAtlas::candidates * atlas_vertex_count;
  return {{values.begin(), middle}, {middle, values.end()}, *volume.colours};
}

void write_region_atlas(const Context& context, const std::string& path, const RegionAtlas& atlas) {
  std::vector<float> values(atlas.regions.begin(), atlas.regions.end());
  values.insert(values.end(), atlas.probabilities.begin(), atlas.probabilities.end());
  Volume volume = atlas_volume(std::move(values));
  volume.colours = atlas.table;
  write_volume(context.files, path, volume);
}

}  // namespace gyrus
