// Local topology of a set of voxels. The object is connected through faces, the background through
// faces and edges: the (6+, 18) pair of Bertrand, Pattern Recognition Letters 15:1003 (1994).
#pragma once

#include "compute/math.h"

namespace gyrus::digital {

/// A 3 x 3 x 3 block of voxels; the one at offset (x, y, z) is bit (x + 1) + 3 (y + 1) + 9 (z + 1).
using Block = u32;

constexpr Block whole_block = (1U << 27) - 1;
constexpr Block centre = 1U << 13;
constexpr Block face_neighbours = 0b000010000'010101010'000010000;
constexpr Block face_and_edge_neighbours = 0b010111010'111101111'010111010;

GYRUS_HD inline Block spread_x(Block b) {
  constexpr Block low = 0b001001001'001001001'001001001;
  return b | ((b & ~low) >> 1) | ((b << 1) & ~low & whole_block);
}

GYRUS_HD inline Block spread_y(Block b) {
  constexpr Block low = 0b000000111'000000111'000000111;
  return b | ((b & ~low) >> 3) | ((b << 3) & ~low & whole_block);
}

GYRUS_HD inline Block spread_z(Block b) { return (b | (b >> 9) | (b << 9)) & whole_block; }

struct ThroughFaces {
  GYRUS_HD Block operator()(Block b) const { return spread_x(b) | spread_y(b) | spread_z(b); }
};

struct ThroughEdges {
  GYRUS_HD Block operator()(Block b) const { return spread_y(spread_x(b)) | spread_z(spread_x(b) | spread_y(b)); }
};

template <class Spread>
GYRUS_HD bool is_one_piece(Block set, Spread spread) {
  Block piece = set & (~set + 1);
  for (Block before = 0; piece != before;) {
    before = piece;
    piece = spread(piece) & set;
  }
  return set != 0 && piece == set;
}

/// Whether the centre voxel can join or leave the object without changing anything's topology.
GYRUS_HD inline bool is_simple(Block object) {
  const Block inside = object & ~centre;
  const Block outside = ~object & whole_block & ~centre;
  const ThroughFaces faces;
  const ThroughEdges edges;
  return is_one_piece(faces(faces(inside & face_neighbours) & inside) & inside, faces) &&
         is_one_piece(edges(outside & face_and_edge_neighbours) & outside, edges);
}

/// The sheets of surface that pass through the corner shared by eight voxels.
///
/// Voxel (x, y, z) of the eight is bit x + 2 y + 4 z. A voxel face at the corner is numbered
/// 8 axis + the lower of its two voxels.
class CornerSheets {
 public:
  constexpr explicit CornerSheets(unsigned object) {
    unsigned seen = 0;
    for (unsigned first = 0; first < 24; ++first) {
      const unsigned axis = first / 8;
      const unsigned low = first % 8;
      const unsigned high = low | (1U << axis);
      if (has(seen, first) || has(object, low) == has(object, high)) continue;
      walk(object, has(object, low) ? low : high, axis, seen);
      ++count_;
    }
  }

  [[nodiscard]] GYRUS_HD int count() const { return count_; }
  [[nodiscard]] GYRUS_HD int faces() const { return faces_; }
  [[nodiscard]] GYRUS_HD int sheet_of(unsigned voxel, unsigned axis) const {
    return static_cast<int>((sheets_ >> (2 * face_number(voxel, axis))) & 3U);
  }

 private:
  static constexpr bool has(unsigned bits, unsigned bit) { return ((bits >> bit) & 1U) != 0; }
  GYRUS_HD static constexpr unsigned face_number(unsigned voxel, unsigned axis) {
    return (8 * axis) + (voxel & ~(1U << axis));
  }

  // Goes round the corner from face to face, always hugging the object, which parts two object
  // voxels that share only an edge.
  constexpr void walk(unsigned object, unsigned voxel, unsigned axis, unsigned& seen) {
    unsigned across = (axis + 1) % 3;
    while (!has(seen, face_number(voxel, axis))) {
      seen |= 1U << face_number(voxel, axis);
      sheets_ |= static_cast<u64>(count_) << (2 * face_number(voxel, axis));
      ++faces_;
      const unsigned edge_axis = 3 - axis - across;
      const unsigned beside = voxel ^ (1U << across);
      const unsigned diagonal = beside ^ (1U << axis);
      if (!has(object, beside)) {
        axis = across;
      } else if (has(object, diagonal)) {
        voxel = diagonal;
        axis = across;
      } else {
        voxel = beside;
      }
      across = edge_axis;
    }
  }

  u64 sheets_ = 0;
  int count_ = 0;
  int faces_ = 0;
};

}  // namespace gyrus::digital
