#include "report/statistic_figures.h"

#include "report/html.h"
#include "report/surface_picture.h"

namespace gyrus {
namespace {

class SigColours {
 public:
  SigColours(const std::vector<float>& sig, double threshold) : threshold_(threshold) {
    const auto [least, most] = std::ranges::minmax(sig);
    const double top = std::max<double>({-least, most, threshold + 1});
    const double bottom = threshold < 1e-3 ? 0 : threshold;
    warm_ = {{{200, 20, 20}, {255, 130, 0}, {255, 240, 60}}, bottom, top};
    cool_ = {{{30, 50, 210}, {0, 150, 255}, {110, 245, 255}}, bottom, top};
    if (most >= threshold) bars_ += html_colour_bar(warm_, "-log10 p, positive");
    if (-least >= threshold) bars_ += html_colour_bar(cool_, "-log10 p, negative");
  }

  Colour operator()(float sig, Colour ground) const {
    return sig >= threshold_ ? warm_(sig) : (-sig >= threshold_ ? cool_(-sig) : ground);
  }
  std::string with_bars(const std::string& figures) const {
    return format("<div class=\"row\">{}</div>\n<div class=\"row\">{}</div>\n", figures, bars_);
  }

 private:
  double threshold_;
  ColourScale warm_, cool_;
  std::string bars_;
};

/// Looks along one axis of RAS. `across` and `up` are the others.
Picture projection(const Geometry& grid, const std::vector<u8>& mask, const std::vector<float>& sig,
                   const SigColours& colours, int across, int up) {
  constexpr int side = 400;
  const auto nearest_axis = [&](int direction) {
    return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(grid.axes.at(axis)[direction]); });
  };
  const int a = nearest_axis(across);
  const int b = nearest_axis(up) == a ? (a + 1) % 3 : nearest_axis(up);
  std::vector<float> greatest(static_cast<size_t>(grid.size[a]) * grid.size[b]);
  std::vector<int> depth(greatest.size());
  size_t index = 0;
  for (Int3 voxel; voxel.z < grid.size.z; ++voxel.z) {
    for (voxel.y = 0; voxel.y < grid.size.y; ++voxel.y) {
      for (voxel.x = 0; voxel.x < grid.size.x; ++voxel.x, ++index) {
        const size_t cell = static_cast<size_t>(voxel[b]) * grid.size[a] + voxel[a];
        depth[cell] += mask.empty() || mask[index] != 0 ? 1 : 0;
        if (std::abs(sig[index]) > std::abs(greatest[cell])) greatest[cell] = sig[index];
      }
    }
  }
  const Vec3d extent = each_product(grid.size.as<double>(), grid.voxel_size);
  const double mm_per_pixel = std::max({extent.x, extent.y, extent.z}) / side;
  const auto voxel_of = [&](int pixel, int axis, double direction) {
    return static_cast<int>(
        std::floor(std::copysign(mm_per_pixel, direction) * (pixel + 0.5 - side / 2.0) / grid.voxel_size[axis] +
                   grid.size[axis] / 2.0));
  };
  const int deepest = std::max(std::ranges::max(depth), 1);
  Picture picture(side, side, Colour::grey(255));
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const int i = voxel_of(x, a, grid.axes.at(a)[across]);
      const int j = voxel_of(y, b, -grid.axes.at(b)[up]);
      if (i < 0 || j < 0 || i >= grid.size[a] || j >= grid.size[b]) continue;
      const size_t cell = static_cast<size_t>(j) * grid.size[a] + i;
      if (depth[cell] > 0)
        picture(x, y) = colours(greatest[cell], Colour::grey(static_cast<u8>(230 - 70 * depth[cell] / deepest)));
    }
  }
  return picture;
}

}  // namespace

std::string html_overlay(const Surface& surface, const std::string& hemisphere, const std::vector<float>& folding,
                         const std::vector<u8>& mask, const std::vector<float>& sig, double threshold) {
  const SigColours colours(sig, threshold);
  std::vector<Colour> painted;
  for (size_t vertex = 0; vertex < sig.size(); ++vertex) {
    const int grey = !mask.empty() && mask[vertex] == 0 ? 105 : (folding[vertex] > 0 ? 165 : 210);
    painted.push_back(colours(sig[vertex], Colour::grey(grey)));
  }
  return colours.with_bars(html_hemisphere(surface, painted, hemisphere));
}

std::string html_projections(const Geometry& grid, const std::vector<u8>& mask, const std::vector<float>& sig,
                             double threshold) {
  const SigColours colours(sig, threshold);
  return colours.with_bars(html_figure(projection(grid, mask, sig, colours, 1, 2), "From the right") +
                           html_figure(projection(grid, mask, sig, colours, 0, 2), "From behind") +
                           html_figure(projection(grid, mask, sig, colours, 0, 1), "From above"));
}

}  // namespace gyrus
