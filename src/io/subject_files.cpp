#include "io/subject_files.h"

#include "io/path.h"

namespace gyrus {

std::string checked_hemisphere(const std::string& word) {
  std::string hemisphere = lower_case(word);
  if (hemisphere != "lh" && hemisphere != "rh") throw Error("{}: not a hemisphere; give lh or rh", word);
  return hemisphere;
}

std::string hemisphere_path(const std::string& folder, const std::string& hemisphere, const std::string& name,
                            const std::string& ending) {
  if (name.find('/') != std::string::npos) return name;
  return format("{}/{}{}{}", folder, name.starts_with(hemisphere + ".") ? "" : hemisphere + ".", name,
                name.ends_with(ending) ? "" : ending);
}

Surface read_meshed_surface(const Files& files, const std::string& path) {
  Surface surface = read_surface(files, path);
  if (surface.faces.empty()) throw Error("{}: the surface has no faces; give a triangle or quad mesh", path);
  return surface;
}

std::vector<Vec3> read_vertices_like(const Files& files, const std::string& path, const Surface& like,
                                     const std::string& like_path) {
  Surface surface = read_surface(files, path);
  if (surface.vertices.size() != like.vertices.size()) {
    throw Error("{}: has {} vertices, but {} has {}; make both from one mesh", path, surface.vertices.size(), like_path,
                like.vertices.size());
  }
  return std::move(surface.vertices);
}

std::vector<u8> read_label_mask(const Files& files, const std::string& path, size_t vertex_count) {
  std::vector<u8> mask(vertex_count);
  for (const LabelPoint& point : read_label(files, path).points) {
    if (point.vertex < 0 || static_cast<size_t>(point.vertex) >= vertex_count) {
      throw Error("{}: vertex {} is not among the surface's {}; give a label of this surface", path, point.vertex,
                  vertex_count);
    }
    mask[point.vertex] = 1;
  }
  return mask;
}

Annotation read_annotation_for(const Files& files, const std::string& path, size_t vertex_count) {
  Annotation annotation = read_annotation(files, path);
  if (annotation.regions.size() != vertex_count) {
    throw Error("{}: has {} vertices, but the surface has {}; give an annotation of this surface", path,
                annotation.regions.size(), vertex_count);
  }
  return annotation;
}

}  // namespace gyrus
