#include "io/volume_file.h"

#include "io/path.h"

namespace gyrus {
namespace {

bool is_mgh(const std::string& path) {
  return has_ending(path, ".mgz") || has_ending(path, ".mgh") || has_ending(path, ".mgh.gz");
}
bool is_nifti(const std::string& path) { return has_ending(path, ".nii") || has_ending(path, ".nii.gz"); }

Volume read_nifti_pair(const Files& files, const std::string& path) {
  const bool upper_case = path.ends_with("HDR") || path.ends_with("IMG");
  const auto voxels = files.read(without_ending(path) + (upper_case ? ".IMG" : ".img"));
  return files.decode(without_ending(path) + (upper_case ? ".HDR" : ".hdr"),
                      [&](std::string_view header) { return decode_nifti(header, *voxels); });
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

Volume read_volume(const Files& files, const std::string& path) {
  if (is_mgh(path)) return files.decode(path, decode_mgh);
  if (is_nifti(path)) return files.decode(path, [](std::string_view bytes) { return decode_nifti(bytes); });
  if (has_ending(path, ".hdr") || has_ending(path, ".img")) return read_nifti_pair(files, path);
  throw Error("{}: not a known kind of volume; give a .mgz, .mgh, .nii, .nii.gz or .hdr file", path);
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
