#pragma once

#include "stats/lanes.h"

namespace gyrus {

struct FramesToMaps {
  View<const float> frames;
  i64 frame_size;
  View<const i32> points;
  int count;
  MapsOut maps;
  GYRUS_HD void operator()(int point) const {
    for (int map = 0; map < count; ++map) maps(point, map) = frames[map * frame_size + points[point]];
  }
};
GYRUS_KERNEL(FramesToMaps);

struct MapsToFrames {
  MapsIn maps;
  View<const i32> points;
  int count;
  i64 frame_size;
  View<float> frames;
  GYRUS_HD void operator()(int point) const {
    for (int map = 0; map < count; ++map) frames[map * frame_size + points[point]] = maps(point, map);
  }
};
GYRUS_KERNEL(MapsToFrames);

}  // namespace gyrus
