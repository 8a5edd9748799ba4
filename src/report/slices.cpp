#include "report/slices.h"

#include <future>
#include <unordered_map>

#include "io/base64.h"
#include "report/html.h"

namespace gyrus {
namespace {

constexpr int slices_per_plane = 8;
/// Outlines are drawn in whole steps of this many to a voxel.
constexpr int steps_per_voxel = 10;

constexpr std::string_view controls = R"(<style>
.slices { display: grid; grid-template-columns: repeat(4, 1fr); background: #000; margin-top: 8px }
.slices svg { width: 100%; cursor: zoom-in; background: #000 }
.slices .large { position: fixed; inset: 0; height: 100%; z-index: 1; cursor: zoom-out }
.slices path { fill: none; stroke-width: 1px; vector-effect: non-scaling-stroke }
.slices .white { stroke: #1a5cff } .slices .pial { stroke: #ff3030 }
.slices .labels { mix-blend-mode: color; image-rendering: pixelated; opacity: .65 }
.slices text { fill: #bbb; font-size: 70px }
#outlines:not(:checked) ~ .slices path, #labels:not(:checked) ~ .slices .labels { display: none }
</style>
<input type="checkbox" id="outlines" checked> <label for="outlines">White (blue) and pial (red) surfaces</label>
<input type="checkbox" id="labels" checked> <label for="labels">Labels</label>
<span class="note">&emsp;A click enlarges a slice.</span>
)";

/// The voxel axes of a conformed volume that run through, across and down a picture.
struct Plane {
  const char* name;
  int through, across, down;
  bool upside_down;
  /// What lies at the picture's left.
  char letter;
};

constexpr std::array<Plane, 3> planes{
    {{"Coronal", 2, 0, 1, false, 'R'}, {"Axial", 1, 0, 2, true, 'R'}, {"Sagittal", 0, 2, 1, false, 'P'}}};

double value_at(const Volume& volume, Int3 voxel) {
  const Int3 size = volume.geometry.size;
  const i64 index = (i64{voxel.z} * size.y + voxel.y) * size.x + voxel.x;
  return std::visit([&](const auto& values) { return static_cast<double>(values[index]); }, volume.voxels);
}

/// Around the labels, or without them the head.
Box box_of_interest(const SliceLayers& layers) {
  constexpr int stride = 3;
  const Volume& volume = layers.labels ? *layers.labels : layers.scan;
  const double least = layers.labels ? 1 : 60;
  const Int3 size = volume.geometry.size;
  Box box{size, {}};
  for (int z = 0; z < size.z; z += stride) {
    for (int y = 0; y < size.y; y += stride) {
      for (int x = 0; x < size.x; x += stride) {
        if (value_at(volume, {x, y, z}) < least) continue;
        box = {each_min(box.low, {x, y, z}), each_max(box.high, {x + 1, y + 1, z + 1})};
      }
    }
  }
  return box.empty() ? Box{{}, size} : box.grown(8).within(size);
}

class PlaneView {
 public:
  PlaneView(const SliceLayers& layers, const Plane& plane, const Box& box)
      : layers_(layers), plane_(plane), box_(box) {}

  std::string html() const {
    const auto white = outlines(layers_.white);
    const auto pial = outlines(layers_.pial);
    std::string html = "<div class=\"slices\">\n";
    for (int slice = 0; slice < slices_per_plane; ++slice) {
      html += format(
          "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{} slice {}\" "
          "onclick=\"this.classList.toggle('large')\">"
          "{}<path class=\"white\" d=\"{}\"/><path class=\"pial\" d=\"{}\"/><text x=\"20\" y=\"80\">{}</text>"
          "<text x=\"98%\" y=\"80\" text-anchor=\"end\">{}</text></svg>\n",
          width() * steps_per_voxel, height() * steps_per_voxel, plane_.name, depth_of(slice), images(depth_of(slice)),
          white.at(slice), pial.at(slice), plane_.letter, depth_of(slice));
    }
    return html + "</div>\n";
  }

 private:
  /// A face's part of an outline. It is filed under the edge where it enters the face.
  struct Segment {
    Int3 from, to;
    u64 exit_edge;
  };
  using Segments = std::unordered_map<u64, Segment>;

  int width() const { return box_.size()[plane_.across]; }
  int height() const { return box_.size()[plane_.down]; }
  int depth_of(int slice) const {
    return box_.low[plane_.through] + box_.size()[plane_.through] * (2 * slice + 3) / (2 * slices_per_plane + 4);
  }

  std::string images(int depth) const {
    Picture scan(width(), height());
    Picture labels = scan;
    for (int y = 0; y < height(); ++y) {
      for (int x = 0; x < width(); ++x) {
        Int3 voxel = box_.low;
        voxel[plane_.through] = depth;
        voxel[plane_.across] += x;
        voxel[plane_.down] += plane_.upside_down ? height() - 1 - y : y;
        constexpr double gain = 1.85;  // white matter is at 110
        scan(x, y) = Colour::grey(static_cast<u8>(std::fmin(std::fmax(value_at(layers_.scan, voxel) * gain, 0), 255)));
        const ColourEntry* entry =
            layers_.labels ? layers_.colours.find(std::lround(value_at(*layers_.labels, voxel))) : nullptr;
        if (entry != nullptr) labels(x, y) = colour_of(*entry);
      }
    }
    const auto image = [&](const char* kind, const Picture& picture) {
      return format("<image class=\"{}\" width=\"{}\" height=\"{}\" href=\"data:image/png;base64,{}\"/>", kind,
                    width() * steps_per_voxel, height() * steps_per_voxel, to_base64(encode_png(picture)));
    };
    return image("scan", scan) + image("labels", labels);
  }

  /// x and y in the picture's steps, and z in slices of the volume.
  std::vector<Vec3> in_picture(const std::vector<Vec3>& vertices) const {
    const Affine to_voxels = layers_.scan.geometry.voxel_to_surface().inverse().as<float>();
    std::vector<Vec3> points(vertices.size());
    std::ranges::transform(vertices, points.begin(), [&](Vec3 vertex) {
      const Vec3 voxel = to_voxels(vertex);
      const Vec3 p = voxel - box_.low.as<float>() + Vec3{0.5F, 0.5F, 0.5F};
      const float y = plane_.upside_down ? static_cast<float>(height()) - p[plane_.down] : p[plane_.down];
      return Vec3{p[plane_.across] * steps_per_voxel, y * steps_per_voxel, voxel[plane_.through]};
    });
    return points;
  }

  static void cut(Int3 face, const std::vector<Vec3>& points, float depth, Segments& segments) {
    Segment segment{};
    u64 entry_edge = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const int a = face[corner];
      const int b = face[(corner + 1) % 3];
      const bool rises = points[a].z < depth;
      if (rises == (points[b].z < depth)) continue;
      const float share = (depth - points[a].z) / (points[b].z - points[a].z);
      (rises ? segment.from : segment.to) = round_to_int(points[a] + (points[b] - points[a]) * share);
      (rises ? entry_edge : segment.exit_edge) = u64{1} * std::min(a, b) * points.size() + std::max(a, b);
    }
    segments.emplace(entry_edge, segment);
  }

  static std::string chained(Segments& segments) {
    std::string path;
    while (!segments.empty()) {
      auto next = segments.begin();
      Int3 pen = next->second.from;
      path += format("M{} {}l", pen.x, pen.y);
      while (next != segments.end()) {
        const Segment segment = next->second;
        segments.erase(next);
        path += format("{:+}{:+}", segment.to.x - pen.x, segment.to.y - pen.y);
        pen = segment.to;
        next = segments.find(segment.exit_edge);
      }
    }
    return path;
  }

  /// An SVG path for each slice.
  std::array<std::string, slices_per_plane> outlines(const std::vector<Surface>& surfaces) const {
    std::array<float, slices_per_plane> depths{};
    for (int slice = 0; slice < slices_per_plane; ++slice) depths.at(slice) = static_cast<float>(depth_of(slice));
    std::array<std::string, slices_per_plane> paths;
    for (const Surface& surface : surfaces) {
      const std::vector<Vec3> points = in_picture(surface.vertices);
      std::vector<u8> slices_behind(points.size());
      std::ranges::transform(points, slices_behind.begin(), [&](Vec3 p) {
        return std::ranges::count_if(depths, [&](float depth) { return depth <= p.z; });
      });
      std::array<Segments, slices_per_plane> segments;
      for (const Int3 face : surface.faces) {
        const auto [first, end] = std::minmax({slices_behind[face.x], slices_behind[face.y], slices_behind[face.z]});
        for (int slice = first; slice < end; ++slice) cut(face, points, depths.at(slice), segments.at(slice));
      }
      for (int slice = 0; slice < slices_per_plane; ++slice) paths.at(slice) += chained(segments.at(slice));
    }
    return paths;
  }

  const SliceLayers& layers_;
  Plane plane_;
  Box box_;
};

}  // namespace

std::string html_slices(const SliceLayers& layers) {
  const Box box = box_of_interest(layers);
  std::vector<std::future<std::string>> rows;
  for (const Plane& plane : planes)
    rows.push_back(std::async(std::launch::async, [&, plane] { return PlaneView(layers, plane, box).html(); }));
  std::string html(controls);
  for (auto& row : rows) html += row.get();
  return html;
}

}  // namespace gyrus
