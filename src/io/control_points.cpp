#include "io/control_points.h"

#include "io/text_lines.h"

namespace gyrus {

std::vector<Int3> read_control_points(const Files& files, const std::string& path, const Geometry& grid) {
  return files.decode(path, [&](std::string_view text) {
    auto lines = text_lines(text);
    const bool in_scanner_space = std::ranges::any_of(
        lines, [](const TextLine& line) { return lower_case(line.words[0]) == "userealras" && line.integer(1) != 0; });
    std::erase_if(lines,
                  [](const TextLine& line) { return std::isalpha(static_cast<unsigned char>(line.words[0][0])) != 0; });
    const Affined to_voxel = (in_scanner_space ? grid.voxel_to_scanner() : grid.voxel_to_surface()).inverse();
    std::vector<Int3> voxels;
    for (const TextLine& line : lines) {
      const Vec3d p = to_voxel({line.real(0), line.real(1), line.real(2)}) + Vec3d{0.5, 0.5, 0.5};
      if (p.x < 0 || p.y < 0 || p.z < 0 || p.x >= grid.size.x || p.y >= grid.size.y || p.z >= grid.size.z) {
        throw Error("the point on line {} lies outside the volume; remove it", line.number);
      }
      voxels.push_back(p.as<int>());
    }
    return voxels;
  });
}

}  // namespace gyrus
