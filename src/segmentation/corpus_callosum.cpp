#include "segmentation/corpus_callosum.h"

#include "base/error.h"
#include "segmentation/corpus_callosum_kernels.h"
#include "volume/components.h"
#include "volume/linear_solve.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"
#include "volume/volume.h"

namespace gyrus {
namespace {

/// The midplane is drawn at 1 mm, with y to the front and z upwards.
constexpr Int3 slice_size{1, 140, 100};
/// The septum and the edge of the fornix are thin, and so darker than this share of the callosum's intensity.
constexpr float least_brightness = 0.72F;

/// From an upright frame at `origin` to scanner RAS.
Affined frame_at(Vec3d origin, Vec3d rightwards) {
  const Vec3d x = normalized(rightwards);
  const Vec3d z = normalized(cross(x, {0, 1, 0}));
  return {x, cross(z, x), z, origin};
}

/// The plane through the seam of the two sides' white matter. The line between the hemispheres' centres steadies it.
Affined midplane_frame(const Image<i32>& labels, const Mask& left, const Mask& right) {
  Mask seam(labels.device(), labels.geometry);
  launch(labels.device(), labels.size(), MarkWhiteSeam{labels, seam});
  seam = largest_component(seam, Connectivity::corners);
  const MaskExtent extent = measure_mask(seam);
  if (extent.voxels == 0) throw Error("its left and right white matter never touch, so it has no corpus callosum");
  const Affined to_scanner = labels.geometry.voxel_to_scanner();
  const Affined rough = frame_at(to_scanner(extent.centroid),
                                 to_scanner.linear(measure_mask(right).centroid - measure_mask(left).centroid));

  const Affined to_rough = rough.inverse() * to_scanner;
  const double steadying = 20.0 * static_cast<double>(extent.voxels);
  std::array<double, 4> matrix{steadying, 0, 0, steadying};
  std::array<double, 2> right_side{};
  for (const i32 voxel : indices_where(labels.device(), seam).download()) {
    const Vec3d p = to_rough(labels.grid().position(voxel).as<double>());
    matrix = {matrix[0] + p.y * p.y, matrix[1] + p.y * p.z, matrix[2] + p.y * p.z, matrix[3] + p.z * p.z};
    right_side = {right_side[0] + p.x * p.y, right_side[1] + p.x * p.z};
  }
  const auto slopes = solve_symmetric(matrix, right_side);
  return frame_at(rough.offset, rough.linear({1, -slopes[0], -slopes[1]}));
}

/// Turns the frame about x so that y runs along the section's long axis.
Affined levelled(const Affined& frame, const Mask& section) {
  const Vec3d centre = measure_mask(section).centroid;
  double difference = 0;
  double product = 0;
  for (const i32 pixel : indices_where(section.device(), section).download()) {
    const Vec3d p = section.grid().position(pixel).as<double>() - centre;
    difference += p.y * p.y - p.z * p.z;
    product += p.y * p.z;
  }
  return Affined::translation(section.geometry.voxel_to_scanner()(centre) - frame.offset) * frame *
         Affined::rotation({std::atan2(2 * product, difference) / 2, 0, 0});
}

Geometry slice_in(const Affined& frame) {
  return Geometry::from_voxel_to_scanner(slice_size, frame * Affined::translation(-(slice_size / 2).as<double>()));
}

float least_value_in(const Mask& section, const Image<float>& scan) {
  const Image<float> values = resample_linear(scan, section.geometry);
  return least_brightness *
         histogram(scan.device(), values, value_range(scan.device(), values), 256, section).quantile(0.7);
}

/// The largest bright piece of white matter in the midplane.
Mask midline_section(const Image<float>& white, const Image<float>& scan, const Geometry& slice) {
  const Mask section = threshold(resample_linear(white, slice), 0.5F);
  return largest_component(both(section, threshold(resample_linear(scan, slice), least_value_in(section, scan))));
}

/// The fornix hangs under the callosum's body. So between the splenium and the genu, each column keeps only its top
/// run, and no more of that than the body is thick nearby.
Mask without_fornix(const Mask& section) {
  std::vector<u8> pixels = section.voxels.download();
  const Grid<u8> grid{{pixels.data(), std::ssize(pixels)}, slice_size};
  const Box box = measure_mask(section).box;
  std::vector<int> tops(slice_size.y);
  std::vector<int> runs(slice_size.y);
  for (int y = box.low.y; y < box.high.y; ++y) {
    tops[y] = box.high.z - 1;
    while (tops[y] > 0 && grid(0, y, tops[y]) == 0) --tops[y];
    while (grid.at_or({0, y, tops[y] - runs[y]}) != 0) ++runs[y];
  }
  const int length = box.size().y;
  const int first = box.low.y + length * 22 / 100;
  const int last = box.low.y + length * 76 / 100;
  std::vector<int> body(runs.begin() + first, runs.begin() + last + 1);
  std::ranges::sort(body);
  const int thickness = body[body.size() / 3] + 2;
  for (int y = first; y <= last; ++y) {
    const int flare = std::max({0, first + 4 - y, y - last + 4});
    for (int z = tops[y] - std::min(runs[y], thickness + flare); z >= 0; --z) grid(0, y, z) = 0;
  }
  return largest_component({section.geometry, Buffer<u8>(section.device(), pixels)});
}

Mask divided_in_five(const Mask& section, const Box& extent) {
  std::vector<u8> pixels = section.voxels.download();
  for (int pixel = 0; pixel < section.count(); ++pixel) {
    const int fifth = std::clamp(5 * (section.grid().position(pixel).y - extent.low.y) / extent.size().y, 0, 4);
    if (pixels[pixel] != 0) pixels[pixel] = static_cast<u8>(aseg::first_callosum + fifth);
  }
  return {section.geometry, Buffer<u8>(section.device(), pixels)};
}

}  // namespace

CorpusCallosum label_corpus_callosum(const Image<i32>& whole_aseg, const Image<float>& scan, double half_width_mm) {
  const Box box = measure_mask(threshold(whole_aseg, aseg::left_white, aseg::right_white)).box;
  if (box.empty()) throw Error("it has no white matter (labels 2 and 41)");
  const Image<i32> labels = crop(whole_aseg, box);
  const Mask left = where_labels(labels, {aseg::left_white});
  const Mask right = where_labels(labels, {aseg::right_white});
  const Image<float> white = convert<float>(either(left, right));

  Affined frame = midplane_frame(labels, left, right);
  Mask section = midline_section(white, scan, slice_in(frame));
  if (measure_mask(section).box.size().y < 10)
    throw Error("its midplane has no white matter to call a corpus callosum");
  frame = levelled(frame, without_fornix(section));
  section = without_fornix(midline_section(white, scan, slice_in(frame)));
  const MaskExtent extent = measure_mask(section);

  // Away from the midplane the callosum bends upwards and thickens a little.
  const Mask parts = divided_in_five(dilate(section, 1), extent.box);
  CorpusCallosum result{whole_aseg.clone(), frame.inverse(), static_cast<double>(extent.voxels)};
  launch(labels.device(), whole_aseg.size(),
         PaintCallosum{parts, whole_aseg.geometry.voxel_to_voxel(parts.geometry).as<float>(),
                       static_cast<float>(half_width_mm), scan, least_value_in(section, scan), result.labels});
  return result;
}

}  // namespace gyrus
