#include "cli/atlas_inputs.h"
#include "io/surface_file.h"
#include "io/volume_file.h"
#include "segmentation/skull_strip.h"
#include "surface/tessellate.h"
#include "volume/arithmetic.h"

namespace gyrus::commands {
namespace {

struct Paths {
  std::string scan, mask, surface;
};

Paths paths_of(const Arguments& arguments, const Context& context) {
  if (!arguments.has("-s")) return {arguments.required("-i"), arguments.required("-o"), arguments.required("-surf")};
  const std::string folder = context.subject_folder(arguments.required("-s"), arguments.text("-sd"));
  return {arguments.text("-i").value_or(folder + "/mri/" + arguments.text("-srcvol").value_or("T1.mgz")),
          arguments.text("-o").value_or(folder + "/mri/" + arguments.text("-headvol").value_or("seghead.mgz")),
          arguments.text("-surf").value_or(folder + "/surf/lh." + arguments.text("-headsurf").value_or("seghead"))};
}

void run(const Arguments& arguments, const Context& context) {
  const Paths paths = paths_of(arguments, context);
  const Volume input = read_scan(context.files, paths.scan);
  const double level = std::max(arguments.number("-thresh1").value_or(20),
                                arguments.number("-thresh2").value_or(arguments.number("-thresh1").value_or(20)));
  Device& device = context.device();
  const Mask head = solid_head(to_image<float>(device, input), static_cast<float>(level));
  Surface surface = tessellate(head, input.geometry.voxel_to_surface(), Contacts::parted);
  if (surface.faces.empty())
    throw Error("{}: nothing in it is brighter than {}; lower -thresh1 and -thresh2", paths.scan, level);
  Buffer<Vec3> points(device, surface.vertices);
  smooth(Mesh(device, surface), points, arguments.integer_in("-nsmooth", 10, 0, 1000));
  surface.vertices = points.download();
  surface.geometry = input.geometry;
  surface.volume_file = paths.scan;
  write_volume(context.files, paths.mask,
               to_volume(rescaled(convert<float>(head), arguments.integer_in("-fillval", 255, 1, 255)),
                         VoxelType::uchar, input.scan));
  write_surface(context.files, paths.surface, surface);
}

}  // namespace

Command mkheadsurf() {
  return {.name = "mkheadsurf",
          .about = "Makes a mask of the head and a dense surface of the scalp.",
          .syntax = {.options = {option("-s|-subjid", "NAME", "The subject"),
                                 option("-sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                                 option("-srcvol", "NAME", "The scan, in mri/ (T1.mgz)"),
                                 option("-headvol", "NAME", "The mask, in mri/ (seghead.mgz)"),
                                 option("-headsurf", "NAME", "The surface, in surf/ after lh. (seghead)"),
                                 option("-i", "VOLUME", "The scan, by its path"),
                                 option("-o", "VOLUME", "The mask, by its path"),
                                 option("-surf", "SURFACE", "The surface, by its path"),
                                 option("-thresh1", "LEVEL", "The least intensity of the skin (20)"),
                                 option("-thresh2", "LEVEL", "The same; the higher of the two counts"),
                                 option("-fillval", "N", "The mask's value (255)"),
                                 option("-nsmooth", "N", "Smoothing steps (10)"), no_effect("-nhitsmin", "N")},
                     .any_dashes = true},
          .run = run};
}

}  // namespace gyrus::commands
