// FreeSurfer's numbers for the structures of the aseg.
#pragma once

namespace gyrus::aseg {

inline constexpr int left_white = 2, right_white = 41;
inline constexpr int left_cortex = 3, right_cortex = 42;
inline constexpr int left_ventricle = 4, right_ventricle = 43;
inline constexpr int brain_stem = 16;
inline constexpr int hypointensity = 77, left_hypointensity = 78, right_hypointensity = 79;
/// Posterior to anterior, in five parts.
inline constexpr int first_callosum = 251, last_callosum = 255;
/// The fluid around the brain. An atlas may model it; an aseg leaves it 0.
inline constexpr int outer_fluid = 257;

/// The same structure on the other side, or the label itself if it has no side.
int mirrored(int label);
bool is_left(int label);
inline bool is_right(int label) { return is_left(mirrored(label)); }
/// The left one of a pair.
inline int sideless(int label) { return is_right(label) ? mirrored(label) : label; }
/// Cerebellum or brain stem.
bool is_hindbrain(int label);
/// False for the background and for the tissues of the head.
bool is_brain(int label);

}  // namespace gyrus::aseg
