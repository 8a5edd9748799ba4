#include "cli/anatomy.h"

#include "io/subject_files.h"
#include "io/volume_file.h"
#include "report/statistic_figures.h"

namespace gyrus {

SearchSpace Anatomy::space(Device& device, const std::vector<u8>& mask, Touching touching) const {
  return hemisphere ? hemisphere->space(device, mask) : volume_space(device, grid, mask, touching);
}

std::vector<u8> Anatomy::read_mask(const Files& files, const std::string& path) const {
  const Volume maps = hemisphere ? read_maps(files, path, hemisphere->vertex_count()) : read_maps(files, path);
  if (const Int3 size = maps.geometry.size; !hemisphere && size != grid.size) {
    throw Error("{}: the mask is {} x {} x {}, but the data are {} x {} x {}; resample it with mri_convert --like",
                path, size.x, size.y, size.z, grid.size.x, grid.size.y, grid.size.z);
  }
  std::vector<u8> mask(maps.geometry.voxel_count());
  std::ranges::transform(std::span(floats_of(maps)).first(mask.size()), mask.begin(),
                         [](float value) { return value >= 0.5F; });
  return mask;
}

void Anatomy::write(const Files& files, const std::string& path, std::vector<float> frames) const {
  if (!path.empty()) write_volume(files, path, maps_on(grid, std::move(frames)));
}

std::string Anatomy::html_map(const Files& files, const std::vector<u8>& mask, const std::vector<float>& sig,
                              double threshold) const {
  if (!hemisphere) return html_projections(grid, mask, sig, threshold);
  Surface shown = hemisphere->surface;
  if (const std::string path = hemisphere->surf("inflated"); files.exists(path))
    shown.vertices = read_vertices_of_same_mesh(files, path, shown);
  std::vector<float> folding(sig.size());
  if (const std::string path = hemisphere->surf("curv"); files.exists(path))
    folding = read_vertex_values(files, path, sig.size());
  return html_overlay(shown, hemisphere->side, folding, mask, sig, threshold);
}

}  // namespace gyrus
