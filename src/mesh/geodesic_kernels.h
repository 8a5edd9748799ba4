#pragma once

#include "mesh/geodesics.h"

namespace gyrus {

struct StepLengths {
  ListsView steps;
  View<const Vec3> points;
  View<float> lengths;

  GYRUS_HD void operator()(int vertex) const {
    for (int slot = steps.start[vertex]; slot < steps.start[vertex + 1]; ++slot) {
      lengths[slot] = length(points[steps.items[slot]] - points[vertex]);
    }
  }
};
GYRUS_KERNEL(StepLengths);

/// Shortest paths out to `reach` from one source per index, settled in shells (delta-stepping), which needs no heap.
struct GrowDiscs {
  ListsView steps;
  View<const float> lengths;
  View<const int> sources;
  float reach;
  float shell;
  int capacity;
  int table_bits;
  View<u16> tables;     ///< Zeroed; per source, a hash table from vertex to its place in the disc, plus one.
  View<Reached> discs;  ///< `capacity` places per source.
  View<int> sizes;

  GYRUS_HD void operator()(int source) const {
    const int disc = source * capacity;
    int size = 0;
    offer(source, {.vertex = sources[source], .distance = 0}, size);
    bool waiting = true;
    for (float bound = shell; waiting; bound += shell) {
      waiting = false;
      for (int place = 0; place < size; ++place) {
        const Reached here = discs[disc + place];
        if (here.vertex >= 0) {
          continue;
        }
        waiting = true;
        if (here.distance <= bound) {
          discs[disc + place].vertex = ~here.vertex;
          spread(source, {.vertex = ~here.vertex, .distance = here.distance}, size);
        }
      }
    }
    sizes[source] = size;
  }

  GYRUS_HD void spread(int source, Reached from, int& size) const {
    for (int slot = steps.start[from.vertex]; slot < steps.start[from.vertex + 1]; ++slot) {
      const float distance = from.distance + lengths[slot];
      if (distance <= reach) {
        offer(source, {.vertex = steps.items[slot], .distance = distance}, size);
      }
    }
  }

  /// A vertex that has yet to spread its distance is stored complemented.
  GYRUS_HD void offer(int source, Reached path, int& size) const {
    const int table = source << table_bits;
    const int last = (1 << table_bits) - 1;
    auto slot = static_cast<int>((static_cast<u32>(path.vertex) * 2654435761U) >> (32 - table_bits));
    for (; tables[table + slot] != 0; slot = (slot + 1) & last) {
      Reached& known = discs[(source * capacity) + tables[table + slot] - 1];
      if (known.vertex == path.vertex || known.vertex == ~path.vertex) {
        if (path.distance < known.distance) {
          known = {.vertex = ~path.vertex, .distance = path.distance};
        }
        return;
      }
    }
    if (size < capacity) {
      discs[(source * capacity) + size] = {.vertex = ~path.vertex, .distance = path.distance};
      tables[table + slot] = static_cast<u16>(++size);
    }
  }
};
GYRUS_KERNEL(GrowDiscs);

/// Counts the discs that hold each vertex, and lists them if `start` is known.
struct ListDiscsAtVertices {
  View<const Reached> discs;
  View<const i32> sizes;
  int capacity;
  View<const i32> start;
  View<i32> counts;
  View<Reached> items;
  GYRUS_HD void operator()(int source) const {
    for (int place = 1; place < sizes[source]; ++place) {
      const Reached reached = discs[source * capacity + place];
      const int slot = atomic_add(counts[reached.vertex], 1);
      if (!start.empty()) items[start[reached.vertex] + slot] = {source, reached.distance};
    }
  }
};
GYRUS_KERNEL(ListDiscsAtVertices);

struct SortDiscsAtVertices {
  View<const i32> start;
  View<Reached> items;
  GYRUS_HD void operator()(int vertex) const {
    for (int i = start[vertex] + 1; i < start[vertex + 1]; ++i) {
      const Reached item = items[i];
      int place = i;
      for (; place > start[vertex] && items[place - 1].vertex > item.vertex; --place) items[place] = items[place - 1];
      items[place] = item;
    }
  }
};
GYRUS_KERNEL(SortDiscsAtVertices);

}  // namespace gyrus
