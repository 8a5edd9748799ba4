#include "io/volume_file.h"

#include "io/dicom.h"
#include "io/path.h"

namespace gyrus {
namespace {

bool is_mgh(const std::string& path) {
  return has_ending(path, ".mgz") || has_ending(path, ".mgh") || has_ending(path, ".mgh.gz");
}
bool is_nifti(const std::string& path) { return has_ending(path, ".nii") || has_ending(path, ".nii.gz"); }

/// The header says how large the file can be, so a stream that goes on and on is refused before it is unpacked.
std::shared_ptr<const Bytes> read_within_header(const Files& files, const std::string& path,
                                                const std::string& header_path,
                                                size_t (*end_of_voxels)(std::string_view)) {
  constexpr size_t header_bytes = 1024;
  constexpr size_t most_footer_bytes = size_t{64} << 20U;
  const Bytes start = files.read_start(header_path, header_bytes);
  return files.read(path, about(header_path, [&] { return end_of_voxels(start); }) + most_footer_bytes);
}

Volume read_nifti_pair(const Files& files, const std::string& path) {
  const auto partner = [&](const char* lower, const char* upper) {
    const std::string stem = without_ending(path);
    const std::string packed = has_ending(path, ".gz") ? path.substr(path.size() - 3) : "";
    return stem + (files.exists(stem + upper + packed) ? upper : lower) + packed;
  };
  const std::string header_path = partner(".hdr", ".HDR");
  const auto voxels = read_within_header(files, partner(".img", ".IMG"), header_path, end_of_nifti_voxels);
  return files.decode(header_path, [&](std::string_view header) { return decode_nifti(header, *voxels); });
}

bool is_nifti_pair(const std::string& path) {
  return has_ending(path, ".hdr") || has_ending(path, ".img") || has_ending(path, ".hdr.gz") ||
         has_ending(path, ".img.gz");
}

}  // namespace

void check_grid(const Geometry& geometry, i64 frames) {
  const Int3 size = geometry.size;
  if (size.x <= 0 || size.y <= 0 || size.z <= 0 || frames <= 0) {
    throw Error("its header gives the size {} x {} x {} x {}; the file is damaged or of another format", size.x, size.y,
                size.z, frames);
  }
  if (static_cast<double>(size.x) * size.y * size.z > most_voxels || frames > most_voxels) {
    throw Error("its size of {} x {} x {} is past the limit of {} voxels", size.x, size.y, size.z, most_voxels);
  }
  const Affined matrix = geometry.voxel_to_scanner();
  if (!std::isnormal(matrix.determinant()) || !std::isfinite(length(matrix.offset))) {
    throw Error("its header has no usable voxel size or orientation; convert the scan again from its source");
  }
}

size_t checked_size(const Geometry& geometry, i64 frames, size_t voxel_bytes) {
  check_grid(geometry, frames);
  const double bytes = static_cast<double>(geometry.voxel_count()) * static_cast<double>(frames * voxel_bytes);
  if (bytes > static_cast<double>(most_volume_bytes))
    throw Error(
        "its header gives {:.0f} GiB of voxels, past the limit of {} GiB; split it, or save it as a smaller type",
        bytes / (1U << 30U), most_volume_bytes >> 30U);
  return static_cast<size_t>(bytes);
}

Volume read_volume(const Files& files, const std::string& path) {
  if (is_mgh(path) || is_nifti(path)) {
    const auto bytes = read_within_header(files, path, path, is_mgh(path) ? end_of_mgh_voxels : end_of_nifti_voxels);
    return about(path, [&] { return is_mgh(path) ? decode_mgh(*bytes) : decode_nifti(*bytes); });
  }
  if (is_nifti_pair(path)) return read_nifti_pair(files, path);
  if (is_dicom(files, path)) return about(path, [&] { return read_dicom(path); });
  throw Error("{}: not a known kind of volume; give a .mgz, .mgh, .nii, .nii.gz or .hdr file, or DICOM", path);
}

Volume read_scan(const Files& files, const std::string& path) {
  Volume scan = read_volume(files, path);
  if (scan.frames != 1) throw Error("{}: it has {} frames; pick one with mri_convert --frame", path, scan.frames);
  return scan;
}

Volume read_volume_on_grid(const Files& files, const std::string& path, const Geometry& grid,
                           const std::string& grid_path) {
  Volume volume = read_volume(files, path);
  if (!volume.geometry.same_grid(grid)) {
    throw Error("{}: its voxels are not those of {}; resample it with mri_convert --like", path, grid_path);
  }
  return volume;
}

void write_volume(const Files& files, const std::string& path, const Volume& volume) {
  if (!is_mgh(path) && !is_nifti(path))
    throw Error("{}: a volume's name must end in .mgz, .mgh, .nii or .nii.gz", path);
  files.write(path, is_mgh(path) ? encode_mgh(volume) : encode_nifti(volume));
}

}  // namespace gyrus
