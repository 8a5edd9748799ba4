#include "cli/hemisphere_inputs.h"

#include <limits>

#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "stats/smoothing.h"

namespace gyrus {

HemisphereFiles::HemisphereFiles(const Context& context, const std::string& name, const std::string& hemisphere,
                                 const std::optional<std::string>& subjects_folder)
    : subject(name), folder(context.subject_folder(name, subjects_folder)), side(checked_hemisphere(hemisphere)) {}

std::string HemisphereFiles::surf(const std::string& name) const {
  return hemisphere_path(folder + "/surf", side, name);
}

std::string HemisphereFiles::label(const std::string& name, const std::string& ending) const {
  return hemisphere_path(folder + "/label", side, name, ending);
}

std::vector<u8> HemisphereFiles::read_mask(const Files& files, const std::string& name, size_t vertex_count) const {
  return read_label_as_mask(files, name.ends_with(".label") && files.exists(name) ? name : label(name), vertex_count);
}

Hemisphere::Hemisphere(const Files& files, const HemisphereFiles& where, const std::string& name)
    : HemisphereFiles(where), surface_name(name), surface(read_meshed_surface(files, surf(name))) {
  if (const std::string path = surf(name) + ".avg.area.mgh"; files.exists(path))
    vertex_areas = read_vertex_values(files, path, vertex_count());
  if (!std::ranges::all_of(vertex_areas, [](float area) { return area >= 0 && area < 1e6F; }))
    throw Error("{}.avg.area.mgh: it holds values that are no areas", surf(name));
}

SearchSpace Hemisphere::space(Device& device, const std::vector<u8>& mask) const {
  return about(surf(surface_name), [&] { return surface_space(device, surface, mask, vertex_areas); });
}

double Hemisphere::search_area(const SearchSpace& space) const {
  return space.total_size() * (vertex_areas.empty() ? space.group_scale : 1);
}

Volume maps_on(const Geometry& grid, std::vector<float> frames) {
  const auto count = static_cast<int>(std::ssize(frames) / grid.voxel_count());
  return {grid, count, std::move(frames), {}, {}};
}

Geometry vertex_grid(size_t vertex_count, bool reshaped) {
  const auto count = static_cast<int>(vertex_count);
  int slices = 1;
  while (reshaped && (count % slices != 0 || count / slices > std::numeric_limits<i16>::max())) ++slices;
  return {.size = {count / slices, 1, slices}};
}

Volume read_maps(const Files& files, const std::string& path) {
  if (!names_volume(path) && !has_ending(path, ".hdr") && !has_ending(path, ".img")) {
    std::vector<float> values = read_vertex_values(files, path);
    if (values.empty()) throw Error("{}: it holds no values", path);
    const Geometry grid = vertex_grid(values.size());
    return maps_on(grid, std::move(values));
  }
  Volume maps = read_volume(files, path);
  if (maps.type() != VoxelType::float32) maps.voxels = maps.as_floats();
  return maps;
}

Volume read_maps(const Files& files, const std::string& path, size_t vertex_count) {
  Volume maps = read_maps(files, path);
  if (std::cmp_not_equal(maps.geometry.voxel_count(), vertex_count)) {
    throw Error("{}: it has {} values a frame, but the surface has {} vertices; check the subject and the hemisphere",
                path, maps.geometry.voxel_count(), vertex_count);
  }
  return maps;
}

void prune(std::vector<u8>& mask, std::span<const float> frames, size_t frame_size, float threshold) {
  mask.resize(frame_size, 1);
  u8* inside = mask.data();
  for (size_t first = 0; first < frames.size(); first += frame_size) {
    for (size_t point = 0; point < frame_size; ++point) {
      const float size = std::abs(frames[first + point]);
      inside[point] &= static_cast<u8>(size > threshold) & static_cast<u8>(size <= std::numeric_limits<float>::max());
    }
  }
}

void zero_outside(const std::vector<u8>& mask, std::span<float> frames) {
  for (size_t first = 0; first < frames.size() && !mask.empty(); first += mask.size()) {
    for (size_t point = 0; point < mask.size(); ++point)
      frames[first + point] = mask[point] != 0 ? frames[first + point] : 0;
  }
}

SurfaceSmoothing::SurfaceSmoothing(const Arguments& arguments, const std::string& fwhm_flag,
                                   const std::string& steps_flag)
    : fwhm(arguments.number_in(fwhm_flag, 0, 0, most_fwhm)), steps(arguments.integer_in(steps_flag, 0, 0, 1'000'000)) {
  if (fwhm > 0 && steps > 0) throw Error("{} and {} exclude each other; give one", fwhm_flag, steps_flag);
}

void SurfaceSmoothing::apply(const Context& context, const HemisphereFiles& where, const std::vector<u8>& mask,
                             std::vector<float>& frames, size_t vertex_count) const {
  if (fwhm <= 0 && steps <= 0) return;
  const Hemisphere hemisphere(context.files, where);
  if (hemisphere.vertex_count() != vertex_count)
    throw Error("{}: it has {} vertices, but the maps have {}", where.surf("white"), hemisphere.vertex_count(),
                vertex_count);
  const SearchSpace space = hemisphere.space(context.device(), mask);
  if (space.count() == 0) throw Error("no vertex is left to smooth; check the label, and the maps for zeros");
  Maps maps = space.upload(frames);
  smooth_in_steps(space, maps, steps > 0 ? steps : smoothing_steps(space, fwhm));
  frames = space.download(maps);
}

}  // namespace gyrus
