// From the white matter to one solid for each hemisphere. All images of a call share one grid.
#pragma once

#include "segmentation/cerebral_labels.h"
#include "volume/image.h"

namespace gyrus {

/// Fills the ventricles, deep grey matter and lesions, and erases what is not cerebral white matter.
Image<u8> edit_white_with_labels(const Image<u8>& white, const Image<float>& brain, const Image<i32>& labels,
                                 LabelDetail detail = LabelDetail::rough);

/// Within a few mm of the control points, by which a person overrules the labels, what `white` has is kept.
Image<u8> with_white_near_points(const Image<u8>& edited, const Image<u8>& white, const std::vector<Int3>& points);

/// Copies the voxels that a person filled or erased in `edited`.
void keep_hand_edits(Image<u8>& white, const Image<u8>& edited);

/// Each hemisphere's largest piece of white matter, with its cavities filled. Throws if a side has none.
Image<u8> fill_hemispheres(const Image<u8>& white, const Image<i32>& labels, u8 left_value, u8 right_value);

/// Sets voxels of `volume` to `value` until neither `object` nor the rest touches itself by only an edge or a
/// corner. It prefers bright voxels, and takes only `allowed` ones. Returns how many it set.
int bridge_thin_contacts(Image<i32>& volume, int value, const Mask& object, const Mask& allowed,
                         const Image<float>& intensity);

}  // namespace gyrus
