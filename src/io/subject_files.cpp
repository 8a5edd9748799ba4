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

Surface read_meshed_surface(const Files& files, const std::string& path, const std::optional<Geometry>& grid) {
  Surface surface = grid ? read_surface_for_grid(files, path, *grid) : read_surface(files, path);
  if (surface.faces.empty()) throw Error("{}: the surface has no faces; give a triangle or quad mesh", path);
  return surface;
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
