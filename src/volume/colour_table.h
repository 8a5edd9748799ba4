#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace gyrus {

struct ColourEntry {
  int id = 0;
  std::string name;
  int red = 0, green = 0, blue = 0, transparency = 0;

  /// How an annotation names this entry.
  int packed_colour() const { return static_cast<int>(red + 256LL * green + 65536LL * blue); }
};

struct ColourTable {
  std::string source;
  std::vector<ColourEntry> entries;

  const ColourEntry* find(int id) const {
    const auto found = std::ranges::find(entries, id, &ColourEntry::id);
    return found == entries.end() ? nullptr : &*found;
  }
};

}  // namespace gyrus
