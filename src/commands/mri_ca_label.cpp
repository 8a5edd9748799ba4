#include <map>

#include "cli/atlas_inputs.h"
#include "io/label_intensities_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/atlas_labelling.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

constexpr float trust_in_earlier_labels = 0.8F;

std::vector<LabelIntensity> mean_intensities(const Context& context, const std::vector<std::string>& paths) {
  std::map<int, std::vector<LabelIntensity>> by_label;
  for (const std::string& path : paths) {
    for (const LabelIntensity& line : read_label_intensities(context.files, path)) by_label[line.label].push_back(line);
  }
  std::vector<LabelIntensity> means;
  for (const auto& [label, lines] : by_label) {
    LabelIntensity& mean = means.emplace_back(label, 0.F);
    for (const LabelIntensity& line : lines) {
      mean.scale += line.scale / static_cast<float>(lines.size());
      mean.offset += line.offset / static_cast<float>(lines.size());
    }
  }
  return means;
}

SecondOpinion second_opinion(const Arguments& arguments, const Context& context, const Geometry& grid) {
  Device& device = context.device();
  const auto labels_in = [&](const std::string& path) {
    return resample_nearest(to_image<i32>(device, read_scan(context.files, path)), grid);
  };
  if (const auto path = arguments.text("-fuse")) {
    return {labels_in(*path),
            resample_nearest(to_image<float>(device, read_scan(context.files, arguments.required("-fuse", 1))), grid)};
  }
  if (const auto path = arguments.text("-r"))
    return {labels_in(*path), Image<float>(device, grid, trust_in_earlier_labels)};
  if (const auto path = arguments.text("-l")) {
    const Image<i32> labels = to_image<i32>(device, read_scan(context.files, *path));
    const Affined to_scan =
        read_transform(context.files, arguments.required("-l", 1)).voxel_matrix(labels.geometry, grid);
    return {resample_nearest(labels, grid, to_scan.inverse()), Image<float>(device, grid, trust_in_earlier_labels)};
  }
  return {};
}

Image<i32> with_cerebellum_of(const Image<i32>& labels, const Image<i32>& donor) {
  const std::vector cerebellum{7, 8, 46, 47};
  Image<i32> result = masked(labels, inverted(where_labels(labels, cerebellum)));
  for (const int label : cerebellum) result = masked(result, inverted(where_labels(donor, {label})), label);
  return result;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input_path = arguments.positional(0);
  const LabellingSettings settings{
      .neighbour_weight = arguments.has("-nogibbs") ? 0 : static_cast<float>(arguments.number_in("-prior", 1, 0, 100)),
      .most_sweeps = arguments.integer_in("-n", 200, 0, 10000),
      .seek_lesions = arguments.has("-wmsa"),
      .big_ventricles = arguments.position("-bigventricles") > arguments.position("-nobigventricles"),
      .unlikely_below = static_cast<float>(arguments.number("-relabel_unlikely", 1).value_or(0)),
      .unlikely_window = arguments.integer_in("-relabel_unlikely", 9, 1, 31)};
  AtlasParts parts = atlas_parts(arguments);
  parts.hypointensities = !arguments.has("-nowmsa");
  const Volume input = read_scan(context.files, input_path);
  const AtlasTransform transform(context, arguments.positional(1));
  const Atlas atlas = atlas_on_device(context, arguments.positional(2), parts);

  Device& device = context.device();
  const Image<float> scan = to_image<float>(device, input);
  const Warp to_scan = transform.to_scan(device, scan.geometry, atlas.volume);
  const VoxelMap cell_to_scan = to_scan.map(atlas.cell_to_voxel());
  IntensityModel model = about(input_path, [&] {
    IntensityModel fitted(atlas, scan, cell_to_scan);
    fitted.fit_contrast(cell_to_scan, 3);
    if (arguments.has("-align")) fitted.fit_structures(cell_to_scan, 4);
    return fitted;
  });
  model.set(mean_intensities(context, arguments.all("-ri")));

  Labelling result =
      label_by_atlas(scan, atlas, transform.to_atlas(device, scan.geometry, atlas.volume), model, settings,
                     second_opinion(arguments, context, scan.geometry), arguments.has("-write_probs"));
  if (arguments.has("-insert-wm-bet-putctx")) result.labels = with_putamen_parted_from_cortex(result.labels);
  if (const auto path = arguments.text("-cblum-from-seg")) {
    const Image<i32> donor = resample_nearest(to_image<i32>(device, read_scan(context.files, *path)), scan.geometry);
    result.labels = with_cerebellum_of(result.labels, donor);
  }
  if (const auto path = arguments.text("-m"))
    result.labels = masked(result.labels, read_mask(context, *path, scan.geometry, 1e-6F));
  Volume output = to_volume(result.labels, VoxelType::int32, input.scan);
  output.colours = label_names(context, *read_atlas(context, arguments.positional(2)));
  write_volume(context.files, arguments.positional(3), output);
  if (const auto path = arguments.text("-unfused"))
    write_volume(context.files, *path, to_volume(result.by_atlas_alone, VoxelType::int16, input.scan));
  if (arguments.has("-align")) {
    write_label_intensities(context.files, side_file(arguments, "-label_intensities", ".label_intensities.txt"),
                            model.intensities(), *output.colours);
  }
  if (const auto prefix = arguments.text("-write_probs")) {
    Volume frames = to_volume(result.ranking[0], VoxelType::float32);
    for (size_t k = 1; k < result.ranking.size(); ++k)
      append_frames(frames, to_volume(result.ranking[k], VoxelType::float32));
    write_volume(context.files, *prefix + ".mgz", frames);
  }
}

}  // namespace

Command mri_ca_label() {
  return {
      .name = "mri_ca_label",
      .about =
          "Labels the structures of a skull-stripped scan from a registered atlas.\n\n"
          "TRANSFORM is an M3Z, an LTA or the word none. ATLAS is a GCA file or the word default. Fluid that touches a "
          "ventricle always joins it, so -vent-fix has nothing to add.",
      .syntax = {.positionals = "IN TRANSFORM ATLAS OUT",
                 .options = with_atlas_options({
                     flag("-align", "Adapt each structure's intensity, not just the contrast, and write the result"),
                     option("-label_intensities", "FILE",
                            "Where to (OUT's stem with .label_intensities.txt, in the working folder)"),
                     option("-ri", "FILE", "Use these intensities instead; several files are averaged"),
                     option("-prior", "WEIGHT", "Of agreement between neighbours (1)"),
                     flag("-nogibbs", "Ignore the neighbours"),
                     option("-n", "SWEEPS", "The most sweeps over the neighbours (200)"),
                     option("-fuse", "LABELS CONFIDENCE",
                            "Weigh in another method's labels, with its confidence from 0 to 1"),
                     option("-unfused", "FILE", "Also write each voxel's best label by the atlas alone"),
                     option("-r", "LABELS", "Lean towards this segmentation"),
                     flag("-nowmsa", "Label no hypointensities"),
                     flag("-wmsa", "Label hypointensities more readily"),
                     flag("-bigventricles", "Let the ventricles grow further past their prior"),
                     flag("-nobigventricles", "Undo -bigventricles"),
                     option("-m", "FILE", "Zero the result where this volume is 0"),
                     option("-write_probs", "PREFIX",
                            "Write PREFIX.mgz: the three best labels, each followed by its probability"),
                     option("-l", "LABELS LTA", "As -r, with the transform from that segmentation to the scan"),
                     option(
                         "-relabel_unlikely", "WINDOW P",
                         "Labels less probable than P are chosen again, by the labels in a window of so many voxels"),
                     option("-insert-wm-bet-putctx", "N",
                            "Put white matter between putamen and cortex, along their whole contact whatever N"),
                     option("-cblum-from-seg", "LABELS", "Take the cerebellum from this segmentation"),

                     no_effect("-vent-fix", "N M K"),

                     no_effect("-aseg|-a", "WORD"),
                 }),
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
