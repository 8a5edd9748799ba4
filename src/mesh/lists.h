#pragma once

#include "compute/buffer.h"

namespace gyrus {

struct IndexRange {
  const i32* first;
  const i32* last;

  GYRUS_HD const i32* begin() const { return first; }
  GYRUS_HD const i32* end() const { return last; }
  GYRUS_HD int size() const { return static_cast<int>(last - first); }
};

/// A kernel's window on Lists: `for (const int other : neighbours[vertex])`.
struct ListsView {
  View<const i32> start, items;

  GYRUS_HD IndexRange operator[](int owner) const {
    return {items.data() + start[owner], items.data() + start[owner + 1]};
  }
};

/// A list of indices for each owner, end to end. `start` has one more element than there are owners.
struct Lists {
  Buffer<i32> start, items;

  int owners() const { return start.size() - 1; }
  operator ListsView() const { return {start, items}; }
};

}  // namespace gyrus
