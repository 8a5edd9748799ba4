#include "cli/command.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "surface/inflate.h"

namespace gyrus::commands {
namespace {

InflationSettings settings_from(const Arguments& arguments, const Surface& surface) {
  InflationSettings settings;
  settings.steps_per_level = arguments.integer_in("-n", settings.steps_per_level, 1, 100'000);
  // A finer mesh moves less in a step.
  const double voxel_mm = surface.geometry ? surface.geometry->voxel_size.x : 1;
  if (voxel_mm > 0 && voxel_mm < 0.8) {
    settings.steps_per_level = static_cast<int>(std::lround(settings.steps_per_level / std::max(voxel_mm, 0.05)));
  }
  settings.first_averages = arguments.integer_in("-a", settings.first_averages, 0, 4096);
  settings.distance_weight = static_cast<float>(arguments.number_in("-dist", settings.distance_weight, 0, 10));
  settings.distance_rings = arguments.integer_in("-nbrs", settings.distance_rings, 1, 4);
  settings.target_flatness = static_cast<float>(arguments.number_in("-f", settings.target_flatness, 0, 1));
  settings.keep_area = arguments.integer_in("-scale", 1, 0, 1) == 1;
  settings.centre_sulc = !arguments.has("-mm");
  return settings;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input = arguments.positional(0);
  const std::string output = path_beside_surface(arguments.positional(1), input);
  Surface surface = read_meshed_surface(context.files, input);
  const InflationSettings settings = settings_from(arguments, surface);
  const Mesh mesh(context.device(), surface);
  const Inflation inflation = about(input, [&] { return inflate(mesh, {mesh.device(), surface.vertices}, settings); });
  surface.vertices = inflation.points.download();
  write_surface(context.files, output, surface);
  if (arguments.position("-no-save-sulc") <= arguments.position("-save-sulc")) {
    const std::string input_name_at_output = folder_of(output) + "/" + file_name_of(input);
    write_vertex_values(context.files,
                        path_beside_surface(arguments.text("-sulc").value_or("sulc"), input_name_at_output),
                        inflation.sulc, surface.faces.size());
  }
  context.print("inflated to RMS={:.3f} (target={:.3f})", inflation.flatness, settings.target_flatness);
}

}  // namespace

Command mris_inflate() {
  return {
      .name = "mris_inflate",
      .about = "Inflates a surface, and writes the depth of its sulci beside the output.",
      .syntax = {.positionals = "IN OUT",
                 .options = {flag("-no-save-sulc", "Do not write sulc"), flag("-save-sulc", "Write sulc (the default)"),
                             option("-sulc", "NAME", "The name of that file (sulc)"),
                             flag("-mm", "Do not subtract sulc's mean"),
                             option("-n", "STEPS", "Steps per level, divided by a voxel size below 0.8 mm (10)"),
                             option("-dist", "WEIGHT", "Of the force that keeps distances (0.1)"),
                             option("-a", "STEPS", "Smoothing of that force at the first level (16)"),
                             option("-nbrs", "RINGS", "How far distances are kept (2)"),
                             option("-f", "RMS", "Stop after the level that reaches this flatness (0.015)"),
                             option("-scale", "0|1", "Whether to restore the total area (1)"), no_effect("-w", "N"),
                             no_effect("-seed", "N")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
