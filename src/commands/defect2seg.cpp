#include <map>

#include "cli/command.h"
#include "io/cortex_files.h"
#include "io/surface_file.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

/// Paints the hemisphere's defects into `voxels`, numbered from `first_id`, and writes their centres for freeview.
void add_defects(const Files& files, const std::string& prefix, int first_id, const Geometry& grid,
                 std::vector<i32>& voxels) {
  const Surface surface = read_surface_for_grid(files, prefix + "orig.nofix", grid);
  const std::vector<float> defects = read_vertex_values(files, prefix + "defect_labels", surface.vertices.size());
  const Affine to_voxels = grid.voxel_to_surface().inverse().as<float>();
  const Grid<i32> layout{{}, grid.size};
  std::map<int, std::pair<Vec3d, int>> totals;
  for (size_t v = 0; v < defects.size(); ++v) {
    const auto defect = static_cast<int>(defects[v]);
    if (defect <= 0) continue;
    const Int3 voxel = round_to_int(to_voxels(surface.vertices[v]));
    if (layout.contains(voxel)) voxels[layout.index(voxel)] = first_id + defect;
    totals[defect].first += surface.vertices[v].as<double>();
    ++totals[defect].second;
  }
  std::vector<std::string> points;
  for (const auto& [defect, total] : totals) {
    const Vec3d centre = grid.surface_to_scanner()(total.first / total.second);
    points.push_back(format(R"({{"coordinates": {{"x": {:.3f}, "y": {:.3f}, "z": {:.3f}}}, "legacy_stat": {}}})",
                            centre.x, centre.y, centre.z, defect));
  }
  files.write(
      prefix + "defects.pointset",
      format("{{\"data_type\": \"fs_pointset\", \"version\": 1, \"vox2ras\": \"scanner_ras\", \"points\": [\n{}\n]}}\n",
             join(points, ",\n")));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string subject = context.subject_folder(arguments.required("--s"), arguments.text("--sd"));
  const Geometry grid = read_volume(context.files, subject + "/mri/orig.mgz").geometry;
  const std::string only = arguments.has("--lh-only") ? "lh." : (arguments.has("--rh-only") ? "rh." : "");
  std::vector<i32> voxels(grid.voxel_count());
  if (only != "rh.") add_defects(context.files, subject + "/surf/lh.", 1000, grid, voxels);
  if (only != "lh.") add_defects(context.files, subject + "/surf/rh.", 2000, grid, voxels);
  write_volume(context.files, subject + "/mri/" + only + "surface.defects.mgz",
               {.geometry = grid, .voxels = std::move(voxels)});
}

}  // namespace

Command defect2seg() {
  return {.name = "defect2seg",
          .about =
              "Shows the repaired defects as mri/surface.defects.mgz and surf/?h.defects.pointset.\n\nThe left side's "
              "are numbered from 1001 and the right's from 2001.",
          .syntax = {.options =
                         {
                             option("--s|--subject", "SUBJECT", "The subject"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                             flag("--lh-only", "Only the left hemisphere, into lh.surface.defects.mgz"),
                             flag("--rh-only", "Only the right hemisphere, into rh.surface.defects.mgz"),
                             no_effect("--nolog|--no-log"),
                             refused("--lh|--rh|--o|--t|--cortex", "give a subject, with --s"),
                         }},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
