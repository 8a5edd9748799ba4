#pragma once

#include "io/bytes.h"

namespace gyrus {

struct Colour {
  u8 red = 0, green = 0, blue = 0;

  static constexpr Colour grey(u8 level) { return {level, level, level}; }
  friend constexpr bool operator==(Colour, Colour) = default;
};

/// Rows from the top.
struct Picture {
  int width = 0, height = 0;
  std::vector<Colour> pixels;

  Picture(int columns, int rows, Colour background = {})
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, background) {}

  Colour& operator()(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
  Colour operator()(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
};

Bytes encode_png(const Picture& picture);
/// A fifth of the size, for shaded pictures.
Bytes encode_jpeg(const Picture& picture);

}  // namespace gyrus
