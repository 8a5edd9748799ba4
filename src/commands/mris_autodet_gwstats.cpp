#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "surface/sample.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string output = arguments.required("--o");
  const std::string scan_path = arguments.required("--i");
  const std::string surface_path = arguments.required("--surf");
  const Volume scan = read_volume(context.files, scan_path);
  const Surface surface = read_meshed_surface(context.files, surface_path, scan.geometry);
  Device& device = context.device();
  const Image<u8> white = arguments.has("--wm")
                              ? to_image<u8>(device, read_volume_on_grid(context.files, arguments.required("--wm"),
                                                                         scan.geometry, scan_path))
                              : Image<u8>();
  const CortexIntensities found = about(scan_path, [&] {
    return measure_cortex_intensities(Mesh(device, surface), Buffer<Vec3>(device, surface.vertices),
                                      to_image<float>(device, scan), white);
  });
  write_cortex_intensities(context.files, output, found, hemisphere_of(surface_path));
  context.print("white {:.1f}, grey {:.1f}, fluid {:.1f}", found.white, found.grey, found.fluid);
}

}  // namespace

Command mris_autodet_gwstats() {
  return {
      .name = "mris_autodet_gwstats",
      .about = "Measures the intensities on either side of a surface, for mris_place_surface.",
      .syntax = {.options =
                     {
                         option("--o", "FILE", "The table to write"),
                         option("--i", "FILE", "The scan"),
                         option("--surf", "FILE", "A surface near the border of grey and white"),
                         option("--wm", "FILE", "wm.mgz: the surface does not count where it lines what was filled"),
                         refused("--surfs|--lh-surf|--rh-surf|--s", "give one surface, with --surf"),
                     }},
      .run = run};
}

}  // namespace gyrus::commands
