#include "cli/atlas_inputs.h"

#include "cli/installation.h"
#include "io/colour_table_file.h"
#include "io/gca_file.h"
#include "io/morph_file.h"
#include "io/path.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "volume/resample.h"

namespace gyrus {

std::vector<Option> with_atlas_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {flag("-lh", "The scan holds the left hemisphere only"), flag("-rh", "The scan holds the right hemisphere only"),
       flag("-nocerebellum", "The scan has no cerebellum or brain stem"), no_effect("-debug_voxel", "X Y Z"),
       no_effect("-debug_node", "X Y Z"), no_effect("-debug_label", "LABEL")});
  return own;
}

AtlasParts atlas_parts(const Arguments& arguments) {
  if (arguments.has("-lh") && arguments.has("-rh")) throw Error("-lh and -rh exclude each other; give one or neither");
  return {.left = !arguments.has("-rh"), .right = !arguments.has("-lh"), .hindbrain = !arguments.has("-nocerebellum")};
}

std::string atlas_path(const std::string& word) {
  return names_default_atlas(word) ? data_file("atlas/default.gcz") : word;
}

std::shared_ptr<const Gca> read_atlas(const Context& context, const std::string& word) {
  return context.files.derived(atlas_path(word), "gca", [&] { return read_gca(context.files, atlas_path(word)); });
}

Atlas atlas_on_device(const Context& context, const std::string& word, const AtlasParts& parts) {
  const std::string key = format("cells {} {} {} {}", parts.left, parts.right, parts.hindbrain, parts.hypointensities);
  const auto atlas =
      context.files.derived(atlas_path(word), key, [&] { return lay_out_atlas(*read_atlas(context, word), parts); });
  return {context.device(), *atlas};
}

Mask read_mask(const Context& context, const std::string& path, const Geometry& grid, float least_inside) {
  const Mask inside = threshold(to_image<float>(context.device(), read_scan(context.files, path)), least_inside);
  if (measure_mask(inside).voxels == 0)
    throw Error("{}: no voxel reaches {}, so it masks everything; give a skull-stripped image", path, least_inside);
  return resample_nearest(inside, grid);
}

ColourTable label_names(const Context& context, const Gca& gca) {
  return gca.colours ? *gca.colours : read_colour_table(context.files, data_file("colours/aseg.txt"));
}

AtlasTransform::AtlasTransform(const Context& context, const std::string& word) {
  if (is_morph_path(word)) {
    morph_ = read_morph(context.files, word);
  } else if (word != "none" && word != "identity.nofile") {
    linear_ = read_transform(context.files, word);
  }
}

Warp AtlasTransform::to_atlas(Device& device, const Geometry& scan, const Geometry& atlas) const {
  if (!morph_) return Warp::linear(linear_.voxel_matrix(scan, atlas));
  Warp warp = image_to_atlas(device, *morph_, scan);
  warp.from_lattice = morph_->atlas.voxel_to_voxel(atlas) * warp.from_lattice;
  return warp;
}

Warp AtlasTransform::to_scan(Device& device, const Geometry& scan, const Geometry& atlas) const {
  if (!morph_) return Warp::linear(linear_.voxel_matrix(scan, atlas).inverse());
  Warp warp = atlas_to_image(device, *morph_, scan);
  warp.to_lattice = warp.to_lattice * atlas.voxel_to_voxel(morph_->atlas);
  return warp;
}

std::string side_file(const Arguments& arguments, const std::string& flag, const std::string& ending) {
  return arguments.text(flag).value_or(without_ending(file_name_of(arguments.positional(-1))) + ending);
}

}  // namespace gyrus
