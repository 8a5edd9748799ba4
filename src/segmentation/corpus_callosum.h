// Finds the corpus callosum in an aseg, and divides it into five parts of equal length.
#pragma once

#include "volume/image.h"

namespace gyrus {

struct CorpusCallosum {
  /// The aseg, with labels 251 to 255 added.
  Image<i32> labels;
  /// Rigid, from scanner RAS to a frame in which the midplane is x = 0 and the callosum's centre the origin.
  Affined to_upright;
  double area_mm2 = 0;
};

/// Labels the white matter within `half_width_mm` of the midplane. The scan is on the aseg's grid.
CorpusCallosum label_corpus_callosum(const Image<i32>& aseg, const Image<float>& scan, double half_width_mm);

}  // namespace gyrus
