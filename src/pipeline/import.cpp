#include "pipeline/import.h"

#include <algorithm>

#include "io/path.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

std::string run_path(const std::string& folder, size_t index, const std::string& ending = ".mgz") {
  return format("{}/mri/orig/{:03}{}", folder, index + 1, ending);
}

bool are_same_scan(const Volume& a, const Volume& b) {
  return a.geometry.same_grid(b.geometry) && std::ranges::equal(a.as_floats(), b.as_floats(), [](float x, float y) {
           return x == y || !std::isfinite(x) || !std::isfinite(y);
         });
}

/// What the header alone shows.
void check_could_be_a_head(const Geometry& grid) {
  constexpr double least_extent_mm = 80;
  constexpr double most_extent_mm = 2000;
  constexpr double coarsest_mm = 4;
  const Vec3d extent = each_product(grid.size.as<double>(), grid.voxel_size);
  if (std::min({extent.x, extent.y, extent.z}) < least_extent_mm ||
      std::max({extent.x, extent.y, extent.z}) > most_extent_mm) {
    throw Error(
        "its field of view of {:g} x {:g} x {:g} mm is not that of a whole head; check the scan and its voxel size",
        extent.x, extent.y, extent.z);
  }
  if (const double mm = std::max({grid.voxel_size.x, grid.voxel_size.y, grid.voxel_size.z}); mm > coarsest_mm)
    throw Error("its slices of {:g} mm are thicker than the cortex; give a scan with voxels of about 1 mm", mm);
}

}  // namespace

std::vector<Step> import_steps(const std::vector<std::string>& scans, const Files& files,
                               const std::string& subject_folder, bool replace) {
  if (const std::string extra = run_path(subject_folder, scans.size()); !scans.empty() && files.exists(extra))
    throw Error("{}: this subject has more scans than -i gives; leave out -i to go on, or choose another name", extra);
  std::vector<Step> steps;
  for (size_t index = 0; index < scans.size(); ++index) {
    const Volume scan = read_scan(files, scans[index]);
    about(scans[index], [&] { check_could_be_a_head(scan.geometry); });
    const std::string source = absolute_path(scans[index]);
    const std::string run = run_path(subject_folder, index);
    if (files.exists(run)) {
      if (are_same_scan(scan, read_volume(files, run))) continue;
      if (!replace) {
        throw Error("{}: this subject already has a scan other than {}; leave out -i to go on, or choose another name",
                    subject_folder, scans[index]);
      }
    }
    steps.push_back({.title = "Import", .words = {"mri_convert", source, run}, .writes = {run}, .always_runs = true});
  }
  return steps;
}

Step averaging_step(size_t least_count, const Files& files, const std::string& subject_folder) {
  const std::string average = subject_folder + "/mri/rawavg.mgz";
  size_t count = std::max<size_t>(least_count, 1);
  while (files.exists(run_path(subject_folder, count))) ++count;
  Step step{.flag = "motioncor", .title = "MotionCor", .part = 1, .writes = {average}};
  for (size_t index = 0; index < count; ++index) step.reads.push_back(run_path(subject_folder, index));
  if (count == 1) {
    step.words = {"cp", step.reads[0], average};
    return step;
  }
  step.words = split(
      "mri_robust_template --average 1 --satit --inittp 1 --fixtp --noit --iscale --subsample 200 --same-person "
      "--template");
  step.words.insert(step.words.end(), {average, "--mov"});
  step.words.insert(step.words.end(), step.reads.begin(), step.reads.end());
  for (const auto& [flag, ending] : {std::pair{"--iscaleout", "-iscale.txt"}, std::pair{"--lta", ".lta"}}) {
    step.words.emplace_back(flag);
    for (size_t index = 0; index < count; ++index)
      step.words.push_back(step.writes.emplace_back(run_path(subject_folder, index, ending)));
  }
  return step;
}

}  // namespace gyrus
