#include "io/cortex_files.h"

#include "io/surface_file.h"
#include "io/text_lines.h"

namespace gyrus {

Surface read_surface_for_grid(const Files& files, const std::string& path, const Geometry& grid) {
  Surface surface = read_surface(files, path);
  if (surface.in_scanner_space || (surface.geometry && !surface.geometry->same_grid(grid))) {
    const Affined to_scanner = surface.in_scanner_space ? Affined{} : surface.geometry->surface_to_scanner();
    const Affined to_grid = grid.surface_to_scanner().inverse() * to_scanner;
    for (Vec3& vertex : surface.vertices) vertex = to_grid(vertex.as<double>()).as<float>();
    if (to_grid.determinant() < 0) {
      for (Int3& face : surface.faces) std::swap(face.y, face.z);
    }
  }
  surface.in_scanner_space = false;
  surface.geometry = grid;
  return surface;
}

std::vector<Vec3> read_vertices_of_same_mesh(const Files& files, const std::string& path, const Surface& like) {
  Surface surface = like.geometry && !like.in_scanner_space ? read_surface_for_grid(files, path, *like.geometry)
                                                            : read_surface(files, path);
  if (surface.vertices.size() != like.vertices.size() || surface.faces != like.faces)
    throw Error("{}: its mesh is not that of the other surface; give two surfaces of one hemisphere and run", path);
  return std::move(surface.vertices);
}

std::vector<u8> read_label_as_mask(const Files& files, const std::string& path, size_t vertex_count) {
  const auto label = files.derived(path, "label", [&] { return read_label(files, path); });
  std::vector<u8> mask(vertex_count);
  for (const LabelPoint& point : label->points) {
    if (static_cast<size_t>(point.vertex) >= vertex_count)
      throw Error("{}: the surface has no vertex {}; give a label of that surface", path, point.vertex);
    mask[point.vertex] = 1;
  }
  return mask;
}

CortexIntensities read_cortex_intensities(const Files& files, const std::string& path) {
  return files.decode(path, [](std::string_view text) {
    const std::vector<TextLine> lines = text_lines(text);
    const auto value_of = [&](std::string_view name) {
      const auto line = std::ranges::find(lines, name, [](const TextLine& each) { return lower_case(each.words[0]); });
      if (line == lines.end()) throw Error("it has no row {}; make it with mris_autodet_gwstats", name);
      return static_cast<float>(line->real(1));
    };
    const CortexIntensities found{
        .white = value_of("white_mean"), .grey = value_of("gray_mean"), .fluid = value_of("pial_border_low")};
    if (found.white <= found.grey || found.grey <= found.fluid)
      throw Error("white_mean, gray_mean and pial_border_low must fall in that order; correct them");
    return found;
  });
}

void write_cortex_intensities(const Files& files, const std::string& path, const CortexIntensities& found,
                              const std::string& hemisphere) {
  const float bright_white = found.white + found.white_spread;
  const float dark_white = found.white - found.white_spread;
  const float dark_grey = found.grey - found.grey_spread;
  // FreeSurfer reads its rows by position, so all are here, with its fixed limits among them.
  // clang-format off
  const std::vector<std::pair<const char*, float>> rows{
      {"white_border_hi", bright_white}, {"white_border_low", found.grey}, {"white_outside_low", dark_grey},
      {"white_inside_hi", 120}, {"white_outside_hi", bright_white},
      {"pial_border_hi", dark_grey}, {"pial_border_low", found.fluid}, {"pial_outside_low", 10},
      {"pial_inside_hi", dark_white}, {"pial_outside_hi", found.grey - 1.5F * found.grey_spread},
      {"use_mode", 0}, {"variablesigma", 3}, {"std_scale", 1},
      {"adWHITE_MATTER_MEAN", 110}, {"MAX_WHITE", 120}, {"MIN_BORDER_WHITE", 85}, {"MAX_BORDER_WHITE", 105},
      {"MAX_GRAY", 95}, {"MID_GRAY", (dark_white + found.fluid) / 2},
      {"MIN_GRAY_AT_CSF_BORDER", 40}, {"MAX_GRAY_AT_CSF_BORDER", 75}, {"MIN_CSF", 10}, {"adMAX_CSF", 40},
      {"white_mean", found.white}, {"white_mode", found.white}, {"white_std", found.white_spread},
      {"gray_mean", found.grey}, {"gray_mode", found.grey}, {"gray_std", found.grey_spread},
      {"min_border_white", found.grey}, {"max_border_white", bright_white}, {"min_gray_at_white_border", dark_grey},
      {"max_gray", dark_white}, {"min_gray_at_csf_border", found.fluid}, {"max_gray_at_csf_border", dark_grey},
      {"min_csf", 10}, {"max_csf", found.grey - 2 * found.grey_spread},
      {"max_gray_scale", 0}, {"max_scale_down", 0.2F}};
  // clang-format on
  std::string text = format("hemicode {}\n", hemisphere == "rh" ? 2 : 1);
  for (const auto& [name, value] : rows) text += format("{} {:g}\n", name, value);
  files.write(path, std::move(text));
}

}  // namespace gyrus
