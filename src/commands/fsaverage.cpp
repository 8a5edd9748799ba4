#include <numeric>

#include "cli/command.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "mesh/icosphere.h"

namespace gyrus::commands {
namespace {

constexpr int packed_order = 5;
constexpr int full_order = 7;

std::vector<std::vector<float>> read_frames(const Files& files, const std::string& name, int order, int count) {
  const std::string path = data_file("fsaverage/" + name);
  const i64 size = icosphere_vertex_count(order);
  const std::vector<float> values = read_vertex_values(files, path, count * size);
  std::vector<std::vector<float>> frames;
  for (auto first = values.begin(); first != values.end(); first += size) frames.emplace_back(first, first + size);
  return frames;
}

std::vector<Vec3> upsampled(std::span<const std::vector<float>> axes) {
  std::vector<Vec3> vertices;
  for (size_t vertex = 0; vertex < axes[0].size(); ++vertex)
    vertices.push_back({axes[0][vertex], axes[1][vertex], axes[2][vertex]});
  std::vector<Int3> faces = icosphere(packed_order).faces;
  for (int order = packed_order; order < full_order; ++order) {
    for (const auto [a, b] : subdivide_faces(faces, static_cast<int>(vertices.size())))
      vertices.push_back((vertices[a] + vertices[b]) * 0.5F);
  }
  return vertices;
}

void write_hemisphere(const Files& files, const std::string& folder, const std::string& hemisphere) {
  const auto in_surf = [&](const char* name) { return hemisphere_path(folder + "/surf", hemisphere, name); };
  const auto in_label = [&](const char* name) { return hemisphere_path(folder + "/label", hemisphere, name); };
  const auto shapes = read_frames(files, hemisphere + ".shapes.mgz", packed_order, 9);
  const auto maps = read_frames(files, hemisphere + ".maps.mgz", full_order, 4);
  const auto& [areas, is_cortex, curv, sulc] = std::tie(maps[0], maps[1], maps[2], maps[3]);

  Surface surface = icosphere(full_order);
  surface.geometry = Geometry{};
  surface.group_area = static_cast<float>(std::accumulate(areas.begin(), areas.end(), 0.0));
  write_surface(files, in_surf("sphere"), surface);
  write_surface(files, in_surf("sphere.reg"), surface);
  for (const auto& [name, first] : {std::pair{"inflated", 6}, {"pial", 3}, {"white", 0}}) {
    surface.vertices = upsampled(std::span(shapes).subspan(first, 3));
    write_surface(files, in_surf(name), surface);
  }
  write_vertex_values(files, in_surf("white.avg.area.mgh"), areas, surface.faces.size());
  write_vertex_values(files, in_surf("curv"), curv, surface.faces.size());
  write_vertex_values(files, in_surf("sulc"), sulc, surface.faces.size());

  Label cortex{.subject = "fsaverage"};
  for (int vertex = 0; vertex < std::ssize(is_cortex); ++vertex) {
    if (is_cortex[vertex] != 0) cortex.points.push_back({vertex, surface.vertices[vertex]});
  }
  write_label(files, in_label("cortex.label"), cortex);
  files.write(in_label("aparc.annot"), *files.read(data_file(format("fsaverage/{}.aparc.annot.gz", hemisphere))));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& folder = arguments.positional(0);
  if (context.files.exists(folder + "/surf")) throw Error("{}: it holds a subject already; name a new folder", folder);
  for (const char* part : {"/surf", "/label", "/mri/transforms"}) make_folders(folder + part);
  for (const char* hemisphere : {"lh", "rh"}) write_hemisphere(context.files, folder, hemisphere);
  write_transform(context.files, folder + "/mri/transforms/talairach.xfm", {});
  context.files.write(folder + "/NOTICE", *context.files.read(data_file("fsaverage/NOTICE")));
}

}  // namespace

Command fsaverage() {
  return {.name = "fsaverage",
          .about =
              "Writes the fsaverage template as a subject folder.\n\n"
              "Commands use the installed copy wherever the subjects folder has no fsaverage.",
          .syntax = {.positionals = "FOLDER"},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus::commands
