#include "cli/command.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "surface/sample.h"

namespace gyrus::commands {
namespace {

/// The columns of mri_segstats --annot --snr. Regions are numbered from `first_id`.
std::string regional_table(const std::vector<float>& contrast, const std::vector<float>& areas,
                           const Annotation& annotation, int first_id) {
  std::string rows;
  int row = 0;
  for (const ColourEntry& entry : annotation.table.entries) {
    std::vector<double> values;
    double area = 0;
    for (size_t v = 0; v < contrast.size(); ++v) {
      if (std::max(annotation.regions[v], 0) != entry.id) continue;
      values.push_back(contrast[v]);
      area += areas[v];
    }
    if (values.size() < 2) continue;
    const auto count = static_cast<double>(values.size());
    double mean = 0;
    double variance = 0;
    for (const double value : values) mean += value / count;
    for (const double value : values) variance += square(value - mean) / (count - 1);
    const auto [low, high] = std::ranges::minmax(values);
    rows += format("{:3} {:4} {:8} {:10.1f}  {:<32} {:10.4f} {:10.4f} {:10.4f} {:10.4f} {:10.4f} {:10.4f}\n", ++row,
                   first_id + entry.id, values.size(), area, entry.name, mean, std::sqrt(variance), low, high,
                   high - low, variance > 0 ? mean / std::sqrt(variance) : 0);
  }
  return format(
      "# Title Segmentation Statistics\n# generating_program pctsurfcon\n# anatomy_type surface\n# NRows {}\n"
      "# NTableCols 11\n# ColHeaders  Index SegId NVertices Area_mm2 StructName Mean StdDev Min Max Range SNR\n{}",
      row, rows);
}

void measure(const Arguments& arguments, const Context& context, const std::string& subject,
             const std::string& hemisphere, const Image<float>& scan) {
  const std::string prefix = subject + "/surf/" + hemisphere + ".";
  const std::string name = arguments.text("--b").value_or("w-g.pct");
  Device& device = context.device();
  const Surface surface = read_meshed_surface(context.files, prefix + "white", scan.geometry);
  const Mesh mesh(device, surface);
  const Buffer<Vec3> points(device, surface.vertices);
  const Buffer<float> thickness(device,
                                read_vertex_values(context.files, prefix + "thickness", surface.vertices.size()));

  const auto depth = static_cast<float>(arguments.number("--wm-proj-abs").value_or(1));
  const auto height = static_cast<float>(arguments.number("--gm-proj-abs").value_or(0));
  const auto share =
      static_cast<float>(arguments.number("--gm-proj-frac").value_or(arguments.has("--gm-proj-abs") ? 0 : 0.3));
  const float scale = arguments.has("--neg") ? -200 : 200;
  std::vector<float> contrast = sample_along_normals(mesh, points, scan, -depth).download();
  std::ranges::transform(
      contrast, sample_along_normals(mesh, points, scan, height, thickness, share).download(), contrast.begin(),
      [&](float white, float grey) { return white + grey != 0 ? scale * (white - grey) / (white + grey) : 0; });
  write_vertex_values(context.files, prefix + name + ".mgh", contrast, surface.faces.size());

  const Annotation annotation =
      read_annotation_for(context.files, subject + "/label/" + hemisphere + ".aparc.annot", contrast.size());
  context.files.write(
      format("{}/stats/{}.{}.stats", subject, hemisphere, name),
      regional_table(contrast, vertex_areas(mesh, points).download(), annotation, hemisphere == "lh" ? 1000 : 2000));
}

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("--gm-proj-abs") && arguments.has("--gm-proj-frac"))
    throw Error("give only one of --gm-proj-abs and --gm-proj-frac");
  const std::string subject = context.subject_folder(arguments.required("--s"));
  const Volume volume = read_volume(
      context.files,
      arguments.text("--mov").value_or(subject + "/mri/" + arguments.text("--fsvol").value_or("rawavg") + ".mgz"));
  const Image<float> scan = to_image<float>(context.device(), volume);
  if (!arguments.has("--rh-only")) measure(arguments, context, subject, "lh", scan);
  if (!arguments.has("--lh-only")) measure(arguments, context, subject, "rh", scan);
  if (arguments.has("--nolog")) return;
  make_folders(subject + "/scripts");
  context.files.write(subject + "/scripts/pctsurfcon.log",
                      format("gyrus {}\npctsurfcon {}\n", version(), shell_line(arguments.words())));
}

}  // namespace

Command pctsurfcon() {
  return {
      .name = "pctsurfcon",
      .about = "Writes the contrast of white and grey matter, 100 (W - G) / ((W + G) / 2), by vertex and by region.",
      .syntax = {.options =
                     {
                         option("--s", "SUBJECT", "The subject"),
                         option("--fsvol", "NAME", "The scan in mri/, without .mgz (rawavg)"),
                         option("--mov", "FILE", "Any other scan in the same scanner space"),
                         option("--b", "NAME", "The outputs' name (w-g.pct)"),
                         flag("--lh-only|--no-rh", "Only the left hemisphere"),
                         flag("--rh-only|--no-lh", "Only the right hemisphere"),
                         option("--wm-proj-abs", "MM", "How far below the white surface W is read (1)"),
                         option("--gm-proj-frac", "SHARE", "How far into the thickness G is read (0.3)"),
                         option("--gm-proj-abs", "MM", "The same, as a distance"),
                         flag("--neg", "Reverse the sign"),
                         flag("--nolog", "Do not write scripts/pctsurfcon.log"),
                         refused("--reg", "move the scan with mri_vol2vol first"),
                         refused("--nearest", "the scan is always interpolated"),
                     }},
      .run = run};
}

}  // namespace gyrus::commands
