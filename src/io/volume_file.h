#pragma once

#include "io/files.h"
#include "volume/volume.h"

namespace gyrus {

/// The most voxels in a frame; a head at 0.25 mm has about a billion.
inline constexpr i64 most_voxels = 2'000'000'000;

/// The most that all frames may hold together.
inline constexpr size_t most_volume_bytes = size_t{16} << 30U;

/// MGH (.mgh, .mgz, .mgh.gz) or NIfTI-1 and -2 (.nii, .nii.gz, .hdr/.img), by the name's ending, or else DICOM.
Volume read_volume(const Files& files, const std::string& path);
/// Refuses a volume of several frames.
Volume read_scan(const Files& files, const std::string& path);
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

/// From the start of a file, where its voxels end. They throw if that is past the limits.
size_t end_of_mgh_voxels(std::string_view start);
size_t end_of_nifti_voxels(std::string_view start);

/// Throws unless the sizes are positive and within the limit, and the voxel axes span a volume.
void check_grid(const Geometry& geometry, i64 frames);
/// Throws if it is past the limit.
size_t checked_size(const Geometry& geometry, i64 frames, size_t voxel_bytes);

}  // namespace gyrus
