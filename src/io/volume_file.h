#pragma once

#include "io/files.h"
#include "volume/volume.h"

namespace gyrus {

/// The most voxels in a frame; a head at 0.25 mm has about a billion.
inline constexpr i64 most_voxels = 2'000'000'000;

/// MGH (.mgh, .mgz, .mgh.gz) or NIfTI-1 and -2 (.nii, .nii.gz, .hdr/.img), by the name's ending.
Volume read_volume(const Files& files, const std::string& path);
void write_volume(const Files& files, const std::string& path, const Volume& volume);

/// Reads a volume that must lie on the grid of another, whose name is for the message.
Volume read_volume_on_grid(const Files& files, const std::string& path, const Geometry& grid,
                           const std::string& grid_path);

Volume decode_mgh(std::string_view bytes);
Bytes encode_mgh(const Volume& volume);

/// `separate_voxels` is the .img of a pair.
Volume decode_nifti(std::string_view bytes, std::optional<std::string_view> separate_voxels = {});
/// NIfTI-1, or NIfTI-2 where a dimension is past NIfTI-1's 32,767.
Bytes encode_nifti(const Volume& volume);

/// Throws unless the sizes are positive and within the limit, and the voxel axes span a volume.
void check_grid(const Geometry& geometry, i64 frames);

}  // namespace gyrus
