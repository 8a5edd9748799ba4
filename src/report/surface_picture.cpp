#include "report/surface_picture.h"

#include <future>
#include <limits>

#include "report/html.h"

namespace gyrus {
namespace {

constexpr int width = 640;
constexpr int height = 440;

/// x and y in pixels, and z towards the viewer.
std::vector<Vec3> on_screen(const std::vector<Vec3>& vertices, bool from_left) {
  Vec3 low = vertices.front();
  Vec3 high = low;
  for (const Vec3 vertex : vertices) {
    low = each_min(low, vertex);
    high = each_max(high, vertex);
  }
  const Vec3 size = each_max(high - low, {1, 1, 1});
  const float scale = 0.96F * std::min(width / size.y, height / size.z);
  const float side = from_left ? -1 : 1;
  std::vector<Vec3> points;
  points.reserve(vertices.size());
  for (const Vec3 vertex : vertices) {
    const Vec3 p = (vertex - (low + high) * 0.5F) * scale;
    points.push_back({width / 2.F + side * p.y, height / 2.F - p.z, side * p.x});
  }
  return points;
}

std::vector<Vec3> lit_colours(const std::vector<Vec3>& points, const std::vector<Int3>& faces,
                              const std::vector<Colour>& colours) {
  std::vector<Vec3> normals(points.size());
  for (const Int3 face : faces) {
    // The screen's axes are left-handed.
    const Vec3 normal = cross(points[face.z] - points[face.x], points[face.y] - points[face.x]);
    for (int corner = 0; corner < 3; ++corner) normals[face[corner]] += normal;
  }
  const Vec3 light = normalized(Vec3{-0.2F, -0.35F, 1});
  std::vector<Vec3> lit(points.size());
  for (size_t vertex = 0; vertex < points.size(); ++vertex) {
    const Colour colour = colours.at(vertex);
    const float brightness = 0.35F + 0.65F * std::abs(dot(normalized(normals[vertex]), light));
    lit[vertex] = Int3{colour.red, colour.green, colour.blue}.as<float>() * brightness;
  }
  return lit;
}

}  // namespace

Picture surface_picture(const Surface& surface, const std::vector<Colour>& colours, bool from_left) {
  const std::vector<Vec3> points = on_screen(surface.vertices, from_left);
  const std::vector<Vec3> lit = lit_colours(points, surface.faces, colours);
  Picture picture(width, height, Colour::grey(255));
  std::vector<float> nearest(picture.pixels.size(), std::numeric_limits<float>::lowest());
  for (const Int3 face : surface.faces) {
    const Vec3 a = points[face.x];
    const Vec3 b = points[face.y];
    const Vec3 c = points[face.z];
    const float area = cross(b - a, c - a).z;
    if (area >= 0) continue;  // it faces away
    const Int3 first = floor_to_int(each_min(a, each_min(b, c))) + Int3{1, 1, 0};
    const Int3 last = floor_to_int(each_max(a, each_max(b, c)));
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        const Vec3 p = Int3{x, y, 0}.as<float>();
        const Vec3 weight = Vec3{cross(b - p, c - p).z, cross(c - p, a - p).z, cross(a - p, b - p).z} / area;
        const float depth = dot(weight, {a.z, b.z, c.z});
        if (std::min({weight.x, weight.y, weight.z}) < 0 || depth <= nearest[y * width + x]) continue;
        nearest[y * width + x] = depth;
        const Vec3 mixed = lit[face.x] * weight.x + lit[face.y] * weight.y + lit[face.z] * weight.z;
        const auto bytes = each_min(mixed, {255, 255, 255}).as<u8>();
        picture(x, y) = {bytes.x, bytes.y, bytes.z};
      }
    }
  }
  return picture;
}

std::string html_hemisphere(const Surface& surface, const std::vector<Colour>& colours, const std::string& hemisphere) {
  const bool left = hemisphere == "lh";
  const auto view = [&](bool lateral) {
    return html_figure(surface_picture(surface, colours, lateral == left),
                       format("{}, {}", left ? "Left" : "Right", lateral ? "lateral" : "medial"));
  };
  auto medial = std::async(std::launch::async, view, false);
  const std::string lateral = view(true);
  return lateral + medial.get();
}

}  // namespace gyrus
