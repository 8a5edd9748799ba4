// Lock-free disjoint sets for kernels (Jaiganesh and Burtscher 2018). `parents` starts as 0, 1, 2, ..., and a
// set's root ends as its smallest member, whatever the order of the joins.
#pragma once

#include "compute/kernel.h"

namespace gyrus {

GYRUS_HD inline int find_root(View<i32> parents, int member) {
  for (int parent = atomic_load(parents[member]); parent != member; parent = atomic_load(parents[member])) {
    const int grandparent = atomic_load(parents[parent]);
    if (grandparent != parent) atomic_min(parents[member], grandparent);
    member = grandparent;
  }
  return member;
}

/// Returns the root that stopped being one, or -1 if the two were in one set already.
GYRUS_HD inline int join_sets(View<i32> parents, int a, int b) {
  while (true) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    const int higher = std::max(a, b);
    if (a == b) return -1;
    if (atomic_compare_exchange(parents[higher], higher, std::min(a, b)) == higher) return higher;
  }
}

}  // namespace gyrus
