#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/crossing.h"
#include "mesh/curvature.h"
#include "surface/cortex_maps.h"
#include "surface/place.h"
#include "surface/sample.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void write_map(const Arguments& arguments, const Context& context, const std::string& mode) {
  const Surface surface = read_meshed_surface(context.files, arguments.required(mode));
  Device& device = context.device();
  const Mesh mesh(device, surface);
  const Buffer<Vec3> points(device, surface.vertices);
  Buffer<float> values;
  if (mode == "--area-map") {
    values = vertex_areas(mesh, points);
  } else if (mode == "--curv-map") {
    const int rings = *arguments.integer(mode, 1);
    const int steps = *arguments.integer(mode, 2);
    if (rings < 1 || rings > 5 || steps < 0) throw Error("--curv-map needs 1 to 5 rings, and 0 or more steps");
    values = smoothed_mean_curvature(mesh, points, rings, steps);
  } else {
    const auto most_mm = static_cast<float>(*arguments.number(mode, 3));
    if (most_mm <= 0) throw Error("--thickness needs a positive limit, not {}", most_mm);
    const Buffer<Vec3> pial(device, read_vertices_of_same_mesh(context.files, arguments.required(mode, 1), surface));
    values = cortical_thickness(mesh, points, pial, most_mm);
  }
  write_vertex_values(context.files, arguments.all(mode).back(), values.download(), surface.faces.size());
}

int side_asked(const Arguments& arguments) {
  const std::string hemisphere =
      arguments.has("--lh") ? "lh" : (arguments.has("--rh") ? "rh" : hemisphere_of(arguments.required("--i")));
  if (hemisphere.empty()) throw Error("the hemisphere is not known; give --lh or --rh");
  return hemisphere == "lh" ? -1 : 1;
}

/// What the labels allow, or else what the segmentation shows to be cortex.
Buffer<u8> movable_vertices(const Arguments& arguments, const Files& files, const Mesh& mesh, const Surface& surface,
                            const PlacementScan& scan) {
  const auto rip_path = arguments.text("--rip-surf");
  const Buffer<Vec3> points(mesh.device(),
                            rip_path ? read_vertices_of_same_mesh(files, *rip_path, surface) : surface.vertices);
  std::vector<u8> movable(points.size(), 1);
  if (!arguments.has("--rip-label") && !arguments.has("--no-rip") && !scan.labels.empty())
    movable = find_cortex(mesh, points, scan.labels, scan.side, Limbic::included);
  for (const char* flag : {"--rip-label", "--pin-medial-wall"}) {
    if (const auto path = arguments.text(flag))
      std::ranges::transform(movable, read_label_as_mask(files, *path, movable.size()), movable.begin(),
                             std::bit_and{});
  }
  if (const auto path = arguments.text("--aparc")) {
    std::ranges::transform(movable, read_annotation_for(files, *path, movable.size()).regions, movable.begin(),
                           [](u8 flag, int region) { return region > 0 ? flag : 0; });
  }
  Buffer<u8> flags(mesh.device(), movable);
  if (arguments.has("--rip-bg")) {
    if (scan.labels.empty()) throw Error("--rip-bg needs --seg");
    clear_vertices_beside(flags, points, where_labels(scan.labels, {11, 12, 26, 50, 51, 58}), 1);
  }
  return flags;
}

void place(const Arguments& arguments, const Context& context) {
  if (arguments.has("--white") == arguments.has("--pial")) throw Error("give one of --white and --pial; see --help");
  const Files& files = context.files;
  const std::string input = arguments.required("--i");
  const std::string output = arguments.required("--o");
  const std::string scan_path = arguments.required("--invol");
  const int smoothing = arguments.integer_in("--nsmooth", 0, 0, 1000);
  const Volume volume = read_volume(files, scan_path);
  Surface surface = read_meshed_surface(files, input, volume.geometry);

  const auto on_grid = [&](const char* flag) {
    return read_volume_on_grid(files, arguments.required(flag), volume.geometry, scan_path);
  };

  Device& device = context.device();
  const Image<float> brain = to_image<float>(device, volume);
  const Image<u8> white = arguments.has("--wm") ? to_image<u8>(device, on_grid("--wm")) : Image<u8>();
  const Image<i32> labels = arguments.has("--seg") ? to_image<i32>(device, on_grid("--seg")) : Image<i32>();
  const Mesh mesh(device, surface);
  Buffer<Vec3> points(device, surface.vertices);
  const auto white_path =
      arguments.has("--white-surf") ? arguments.text("--white-surf") : arguments.text("--repulse-surf");
  const Buffer<Vec3> inner(device,
                           white_path ? read_vertices_of_same_mesh(files, *white_path, surface) : surface.vertices);

  const CortexIntensities intensities =
      arguments.has("--adgws-in")
          ? read_cortex_intensities(files, arguments.required("--adgws-in"))
          : about(scan_path, [&] { return measure_cortex_intensities(mesh, inner, brain, white); });
  const PlacementScan scan{brain,
                           intensities,
                           white,
                           labels,
                           labels.empty() ? 0 : side_asked(arguments),
                           arguments.has("--fine-seg") && !labels.empty() ? LabelDetail::fine : LabelDetail::rough};
  if (arguments.has("--pial") && smoothing > 0)
    throw Error("--nsmooth would sink the pial surface into the white; give 0");
  smooth_without_crossing(mesh, points, smoothing);
  const Buffer<u8> movable = movable_vertices(arguments, files, mesh, surface, scan);
  const bool is_clear = about(input, [&] {
    return arguments.has("--pial") ? place_pial(mesh, points, inner, movable, scan)
                                   : place_white(mesh, points, movable, scan,
                                                 arguments.has("--rip-surf") ? WhiteStart::placed : WhiteStart::rough);
  });
  if (!is_clear)
    context.warn("{}: it crosses itself, and so does the result; run mris_remove_intersection first", input);
  surface.vertices = points.download();
  write_surface(files, output, surface);
}

void run(const Arguments& arguments, const Context& context) {
  for (const char* mode : {"--thickness", "--curv-map", "--area-map"}) {
    if (arguments.has(mode)) return write_map(arguments, context, mode);
  }
  place(arguments, context);
}

}  // namespace

Command mris_place_surface() {
  return {
      .name = "mris_place_surface",
      .about =
          "Places the white or the pial surface, or measures thickness, curvature or area.\n\nA surface never gains a "
          "crossing, and the pial never enters the white.",
      .syntax =
          {.options =
               {
                   flag("--white", "Place the border of white and grey matter"),
                   flag("--pial", "Place the outside of the cortex"),
                   option("--i", "SURFACE", "Where to start"),
                   option("--o", "SURFACE", "The result"),
                   option("--invol", "FILE", "The scan, such as brain.finalsurfs.mgz"),
                   option("--adgws-in|--adgws", "FILE", "Intensities from mris_autodet_gwstats (measured anew)"),
                   option("--wm", "FILE", "wm.mgz: the white surface keeps to what was filled or erased there"),
                   option("--seg", "FILE",
                          "The aseg: holds the medial wall still, and keeps the pial surface in its hemisphere"),
                   flag("--fine-seg", "That aseg comes from mri_net_label, so let it settle what the scan leaves open"),
                   flag("--lh", "The left hemisphere (by the input's name)"),
                   flag("--rh", "The right hemisphere"),
                   option("--nsmooth", "N", "Smoothing steps before the white surface is placed (0)"),
                   option("--rip-label", "LABEL", "Move only these vertices"),
                   option("--pin-medial-wall", "LABEL",
                          "Likewise: outside this label the pial surface stays on the white"),
                   option("--aparc", "ANNOT", "Move only vertices that have a region"),
                   flag("--rip-bg", "Hold still what touches the basal ganglia"),
                   flag("--no-rip", "Move the medial wall too"),
                   option(
                       "--rip-surf", "SURFACE",
                       "An earlier white surface, on which to find what holds still; the input is then only refined"),
                   option("--white-surf", "SURFACE", "The white surface, which the pial stays outside (the input)"),
                   option("--repulse-surf", "SURFACE", "The same"),
                   option("--thickness", "WHITE PIAL RINGS MAX OUT",
                          "Write the thickness, up to MAX mm. The search is not limited to RINGS"),
                   option("--curv-map", "SURFACE RINGS STEPS OUT", "Write the mean curvature, smoothed STEPS times"),
                   option("--area-map", "SURFACE OUT", "Write each vertex's area"),

                   no_effect("--debug-vertex", "N"),
                   refused("--mmvol", "T2 and FLAIR scans are not used"),
                   refused("--s", "give the files by name"),
                   refused("--intensity|--curv|--tspring|--nspring|--location|--surf-repulse|--blend-surf|--max-cbv-"
                           "dist|--target|--stopmask",
                           "gyrus places surfaces by another method"),
               }},
      .run = run};
}

}  // namespace gyrus::commands
