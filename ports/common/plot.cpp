#include "common/plot.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_easy_font.h>
#pragma GCC diagnostic pop

#include "compute/math.h"

namespace gyrus::ports {
namespace {

constexpr int side = 768;
constexpr int left_margin = 130, top_margin = 70, right_margin = 40, bottom_margin = 80;
constexpr int tick_length = 6;
constexpr int text_scale = 2;
constexpr Colour ink = Colour::grey(20);

void fill_box(Picture& picture, int left, int top, int right, int bottom) {
  for (int y = std::max(top, 0); y < std::min(bottom, picture.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(right, picture.width); ++x) picture(x, y) = ink;
  }
}

/// `anchor` is the share of the text's width that lies left of x.
void write_text(Picture& picture, int x, int y, double anchor, std::string text) {
  struct Corner {
    float x, y, z;
    u32 colour;
  };
  constexpr size_t most_boxes_of_a_letter = 16;
  std::vector<std::array<Corner, 4>> boxes(text.size() * most_boxes_of_a_letter);
  boxes.resize(
      stb_easy_font_print(0, 0, text.data(), nullptr, boxes.data(), static_cast<int>(boxes.size() * sizeof boxes[0])));
  const int left = x - static_cast<int>(anchor * text_scale * stb_easy_font_width(text.data()));
  const auto scaled = [](float place) { return static_cast<int>(place) * text_scale; };
  for (const auto& box : boxes)
    fill_box(picture, left + scaled(box[0].x), y + scaled(box[0].y), left + scaled(box[2].x), y + scaled(box[2].y));
}

double share_of(const Axis& axis, double value) { return (value - axis.low) / (axis.high - axis.low); }

/// Calls `mark(pixel, label)` at a few round values.
template <class Mark>
void each_tick(const Axis& axis, const Mark& mark) {
  const double rough = (axis.high - axis.low) / 7;
  if (!std::isnormal(rough)) return;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough > 5 * decade ? 10 : (rough > 2 * decade ? 5 : 2));
  const double first = std::ceil(axis.low / step);
  for (int tick = 0; tick <= 7 && (first + tick) * step <= axis.high; ++tick) {
    const double value = (first + tick) * step;
    mark(static_cast<int>(share_of(axis, value) * (side - 1)), format("{:g}", value));
  }
}

void draw_axes(Picture& picture, const Plot& plot) {
  constexpr int bottom = top_margin + side;
  write_text(picture, left_margin + side / 2, 12, 0.5, plot.title);
  write_text(picture, left_margin + side / 2, bottom + 46, 0.5, plot.across.label);
  write_text(picture, 16, top_margin - 30, 0, plot.up.label);
  each_tick(plot.across, [&](int pixel, const std::string& label) {
    fill_box(picture, left_margin + pixel, bottom, left_margin + pixel + 1, bottom + tick_length);
    write_text(picture, left_margin + pixel, bottom + 14, 0.5, label);
  });
  each_tick(plot.up, [&](int pixel, const std::string& label) {
    fill_box(picture, left_margin - tick_length, bottom - pixel - 1, left_margin, bottom - pixel);
    write_text(picture, left_margin - 12, bottom - pixel - 8, 1, label);
  });
}

/// From dark violet through orange to pale yellow, for 0 to 1.
Colour heat(float level) {
  constexpr std::array<Vec3, 4> stops{{{70, 40, 140}, {190, 55, 110}, {250, 150, 40}, {255, 252, 200}}};
  const float place = level * (stops.size() - 1);
  const int below = std::min<int>(floor_to_int(place), stops.size() - 2);
  const Vec3 mixed = stops[below] + (stops[below + 1] - stops[below]) * (place - static_cast<float>(below));
  return {static_cast<u8>(mixed.x), static_cast<u8>(mixed.y), static_cast<u8>(mixed.z)};
}

}  // namespace

Picture draw_counts(const Plot& plot, const std::vector<i32>& counts, int columns) {
  Picture picture(left_margin + side + right_margin, top_margin + side + bottom_margin, Colour::grey(255));
  const i64 rows = std::ssize(counts) / columns;
  const auto most = static_cast<float>(std::ranges::max(counts));
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const i32 count = counts[y * rows / side * columns + x * columns / side];
      picture(left_margin + x, top_margin + side - 1 - y) =
          count == 0 ? Colour::grey(0) : heat(std::sqrt(static_cast<float>(count) / most));
    }
  }
  draw_axes(picture, plot);
  return picture;
}

Picture draw_points(const Plot& plot, const std::vector<std::array<double, 2>>& points) {
  // Few points need large cells to be seen.
  const int cells = side / (points.size() < 1000 ? 6 : (points.size() < 1'000'000 ? 3 : 2));
  std::vector<i32> counts(static_cast<size_t>(cells) * cells);
  for (const auto& point : points) {
    const double x = share_of(plot.across, point[0]) * cells;
    const double y = share_of(plot.up, point[1]) * cells;
    if (x >= 0 && x < cells && y >= 0 && y < cells) ++counts[static_cast<int>(y) * cells + static_cast<int>(x)];
  }
  return draw_counts(plot, counts, cells);
}

Picture side_by_side(const Picture& left, const Picture& right) {
  Picture both(left.width + right.width, left.height);
  for (int y = 0; y < both.height; ++y) {
    for (int x = 0; x < both.width; ++x) both(x, y) = x < left.width ? left(x, y) : right(x - left.width, y);
  }
  return both;
}

}  // namespace gyrus::ports
