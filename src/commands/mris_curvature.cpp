#include "cli/command.h"
#include "io/subject_files.h"
#include "surface/morphometry.h"

namespace gyrus::commands {
namespace {

Curvatures fit(const Arguments& arguments, const Mesh& mesh, const Buffer<Vec3>& points) {
  if (!arguments.has("-distances")) return fit_curvatures(mesh, points, arguments.integer_in("-nbrs", 2, 1, 4));
  const int rings = arguments.integer("-distances", 0).value_or(0);
  const int directions = arguments.integer("-distances", 1).value_or(0);
  if (rings < 1 || rings > 100 || directions < 3 || directions > 100) {
    throw Error("-distances {} {}: give 1 to 100 rings and 3 to 100 samples", rings, directions);
  }
  return fit_sampled_curvatures(mesh, points, rings, directions);
}

void run(const Arguments& arguments, const Context& context) {
  const int steps = arguments.integer_in("-a", 0, 0, 100'000);
  const double kept_share = arguments.number_in("-thresh", 1, 0, 1);
  const std::string& input = arguments.positional(0);
  const Surface surface = read_meshed_surface(context.files, input);
  const Mesh mesh(context.device(), surface);
  const Buffer<Vec3> points(mesh.device(), surface.vertices);
  const Curvatures curvatures = fit(arguments, mesh, points);
  const std::vector<float> mean = curvatures.mean.download(), gaussian = curvatures.gaussian.download();
  const std::vector<float> areas = vertex_areas(mesh, points).download();

  RegionMeasures whole;
  std::vector<float> first, second;
  for (size_t vertex = 0; vertex < mean.size(); ++vertex) {
    whole.add({.area = areas[vertex], .mean_curvature = mean[vertex], .gaussian_curvature = gaussian[vertex]});
    const PrincipalCurvatures principal = principal_curvatures(mean[vertex], gaussian[vertex]);
    first.push_back(principal.first);
    second.push_back(principal.second);
  }
  context.print("ICI = {:.1f}, FI = {:.1f}", whole.intrinsic_curvature_index(), whole.folding_index());

  const auto write = [&](const std::string& ending, std::vector<float> values) {
    clip_to_quantile(values, kept_share);
    Buffer<float> smoothed(mesh.device(), values);
    smooth(mesh, smoothed, steps);
    values = smoothed.download();
    if (arguments.has("-n")) {
      const MapSummary summary = summarise(values);
      for (float& value : values)
        value = static_cast<float>((value - summary.mean) / std::max(summary.deviation, 1e-30));
    }
    write_vertex_values(context.files, input + ending, values, surface.faces.size());
  };
  if (arguments.has("-w")) {
    write(".H", mean);
    write(".K", gaussian);
  }
  if (arguments.has("-max")) write(".max", first);
  if (arguments.has("-min")) write(".min", second);
}

}  // namespace

Command mris_curvature() {
  return {
      .name = "mris_curvature",
      .about = "Measures a surface's curvature, which is positive in sulci.",
      .syntax = {.positionals = "SURFACE",
                 .options = {flag("-w", "Write the mean and Gaussian curvature as SURFACE.H and SURFACE.K"),
                             flag("-max", "Write the stronger principal curvature as SURFACE.max"),
                             flag("-min", "Write the weaker one as SURFACE.min"),
                             option("-nbrs", "RINGS", "The neighbourhood of the fit (2)"),
                             option("-distances", "RINGS SAMPLES", "Fit to so many samples from each ring instead"),
                             option("-thresh", "SHARE", "Clip what is written at this quantile of its magnitude (1)"),
                             option("-a", "STEPS", "Then smooth it (0)"),
                             flag("-n", "Then scale it to mean 0 and deviation 1"), no_effect("-seed", "N")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
