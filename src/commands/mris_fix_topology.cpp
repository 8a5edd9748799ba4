#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/crossing.h"
#include "mesh/topology.h"
#include "surface/fix_topology.h"

namespace gyrus::commands {
namespace {

/// FreeSurfer 7 repairs orig.nofix into orig. Version 6 and nipype have only orig, and overwrite it.
std::string input_path(const Arguments& arguments, const Files& files, const std::string& prefix) {
  if (const auto name = arguments.text("-orig")) return prefix + *name;
  const bool only_orig = !files.exists(prefix + "orig.nofix") && files.exists(prefix + "orig");
  return prefix + (only_orig ? "orig" : "orig.nofix");
}

void write_defect_maps(const Files& files, const std::string& prefix, const Surface& input,
                       const std::vector<i32>& defects) {
  const std::vector<float> labels(defects.begin(), defects.end());
  std::vector<float> borders(labels.size());
  for (const Int3 face : input.faces) {
    const float defect = std::max({labels[face.x], labels[face.y], labels[face.z]});
    for (int k = 0; k < 3; ++k) {
      if (labels[face[k]] == 0) borders[face[k]] = std::max(borders[face[k]], defect);
    }
  }
  std::vector<float> hulls(labels.size());
  std::ranges::transform(labels, borders, hulls.begin(), std::plus{});
  write_vertex_values(files, prefix + "defect_labels", labels, input.faces.size());
  write_vertex_values(files, prefix + "defect_borders", borders, input.faces.size());
  write_vertex_values(files, prefix + "defect_chull", hulls, input.faces.size());
}

void report_euler_number(const Context& context, const char* when, const Surface& surface) {
  const EulerCounts counts = count_elements(surface.faces, static_cast<int>(surface.vertices.size()));
  context.print("{} topology correction, eno={} (nv={}, nf={}, ne={}, g={})", when, counts.euler_number(),
                counts.vertices, counts.faces, counts.edges, counts.handles());
}

void run(const Arguments& arguments, const Context& context) {
  const std::string hemisphere = checked_hemisphere(arguments.positional(1));
  const int smoothing = arguments.integer_in("-s", arguments.has("-ga") ? 0 : 5, 0, 1000);
  const std::string subject = context.subject_folder(arguments.positional(0), arguments.text("-sdir"));
  const std::string prefix = subject + "/surf/" + hemisphere + ".";
  const std::string white_path = subject + "/mri/" + arguments.text("-wm").value_or("wm") + ".mgz";
  const Volume white = read_volume(context.files, white_path);
  const Volume brain =
      read_volume_on_grid(context.files, subject + "/mri/" + arguments.text("-brain").value_or("brain") + ".mgz",
                          white.geometry, white_path);
  const std::string path = input_path(arguments, context.files, prefix);
  const Surface input = read_meshed_surface(context.files, path, white.geometry);
  Device& device = context.device();

  Image<i32> labels;
  if (const auto name = arguments.text("-seg")) {
    labels = to_image<i32>(device, read_volume_on_grid(context.files, format("{}/mri/{}.mgz", subject, *name),
                                                       white.geometry, white_path));
  }
  FixedTopology fixed = about(
      path, [&] { return fix_topology(input, to_image<float>(device, brain), to_image<u8>(device, white), labels); });
  if (smoothing > 0) {
    Buffer<Vec3> points(device, fixed.surface.vertices);
    smooth_without_crossing(Mesh(device, fixed.surface), points, smoothing);
    fixed.surface.vertices = points.download();
  }
  fixed.surface.volume_file = white_path;
  write_defect_maps(context.files, prefix, input, fixed.defect_of_vertex);
  write_surface(context.files,
                prefix + arguments.text("-out").value_or("orig") + arguments.text("-suffix").value_or(""),
                fixed.surface);
  report_euler_number(context, "before", input);
  context.print("{} defects: {} voxels cut, {} filled", fixed.defect_count, fixed.voxels_cut, fixed.voxels_filled);
  report_euler_number(context, "after", fixed.surface);
}

}  // namespace

Command mris_fix_topology() {
  return {
      .name = "mris_fix_topology",
      .about =
          "Cuts or fills every handle of a surface, which leaves a sphere that does not cross itself.\n\nIt also "
          "writes defect_labels, defect_borders and defect_chull (both together) for the input's vertices. Defects are "
          "found in the volume, so the quick sphere and the inflated surface are not read.",
      .syntax = {.positionals = "SUBJECT HEMI",
                 .options =
                     {
                         option("-orig", "NAME", "The surface to repair (orig.nofix, or orig if that is all there is)"),
                         option("-out", "NAME", "The result (orig)"),
                         option("-suffix", "TEXT", "Appended to the result's name"),
                         option("-brain", "NAME", "The scan in mri/, without .mgz (brain)"),
                         option("-wm", "NAME", "The white matter, likewise (wm)"),
                         option("-seg", "NAME", "An aseg, likewise: holes by lesions and the hippocampus are filled"),
                         option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                         option("-s", "N", "Smoothing steps at the end (5)"),
                         flag("-ga|-optimize|-genetic", "No smoothing at the end, unless -s asks for it"),
                         no_effect("-sphere|-name", "NAME"),
                         no_effect("-inflated", "NAME"),
                         no_effect("-seed", "N"),
                         no_effect("-niters", "N"),
                         no_effect("-mgz"),
                         no_effect("-add"),
                         no_effect("-noadd"),
                         no_effect("-verbose|-verbose_low|-warnings|-errors"),
                         refused("-wi", "inflate the result with mris_inflate"),
                         refused("-int", "the result never crosses itself"),
                     },
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
