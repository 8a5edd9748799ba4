#include <numeric>

#include "cli/command.h"
#include "io/subject_files.h"
#include "surface/morphometry.h"

namespace gyrus::commands {
namespace {

struct DerivedMap {
  const char* name;
  float (*of)(PrincipalCurvatures);
};

constexpr std::array<DerivedMap, 8> derived_maps{{
    {"K", [](PrincipalCurvatures k) { return k.first * k.second; }},
    {"H", [](PrincipalCurvatures k) { return (k.first + k.second) / 2; }},
    {"K1", [](PrincipalCurvatures k) { return k.first; }},
    {"K2", [](PrincipalCurvatures k) { return k.second; }},
    {"S", [](PrincipalCurvatures k) { return square(k.first - k.second); }},
    {"C", [](PrincipalCurvatures k) { return std::sqrt((square(k.first) + square(k.second)) / 2); }},
    {"BE", [](PrincipalCurvatures k) { return square(k.first) + square(k.second); }},
    {"FI", [](PrincipalCurvatures k) { return k.folding(); }},
}};

std::string describe(const std::string& title, const std::string& source, const std::vector<float>& values,
                     const std::vector<float>& areas, bool with_extremes) {
  const MapSummary summary = summarise(values);
  std::string text =
      format("{} <mean> +- <std> (using '{}'): {:.5f} +- {:.5f}\n", title, source, summary.mean, summary.deviation);
  if (with_extremes) {
    const auto [least, most] = std::ranges::minmax_element(values);
    text += format("{0} Min: {1:.5f} at vertex {2}\n{0} Max: {3:.5f} at vertex {4}\n", title, *least,
                   least - values.begin(), *most, most - values.begin());
  }
  double positive = 0, negative = 0;
  for (size_t vertex = 0; vertex < values.size(); ++vertex)
    (values[vertex] > 0 ? positive : negative) += std::abs(values[vertex]) * areas[vertex];
  for (const auto& [kind, integral] : {std::pair{"Natural", positive - negative},
                                       {"Rectified", positive + negative},
                                       {"Positive", positive},
                                       {"Negative", negative}}) {
    text += format("{} {} Surface Integral: {:.5f}\n", title, kind, integral);
  }
  return text + "\n";
}

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subject_folder(arguments.positional(0)) + "/surf";
  const std::string hemisphere = checked_hemisphere(arguments.positional(1));
  const std::string surface_name = arguments.text("-F").value_or("smoothwm");
  const std::string path = hemisphere_path(folder, hemisphere, surface_name);
  const Surface surface = read_meshed_surface(context.files, path);
  const Mesh mesh(context.device(), surface);
  const Buffer<Vec3> points(mesh.device(), surface.vertices);
  const std::vector<float> areas = vertex_areas(mesh, points).download();

  std::string report = format("Total Surface Area: {:.5f} mm^2\nTotal Number of Vertices: {}\n\n",
                              std::accumulate(areas.begin(), areas.end(), 0.), areas.size());
  for (auto name = arguments.positionals().begin() + 2; name != arguments.positionals().end(); ++name) {
    const auto values = read_vertex_values(context.files, hemisphere_path(folder, hemisphere, *name), areas.size());
    report += describe("Raw", format("{}.{}", hemisphere, *name), values, areas, arguments.has("-m"));
  }
  if (arguments.has("-G")) {
    const Curvatures curvatures = fit_curvatures(mesh, points);
    std::vector<PrincipalCurvatures> principal(areas.size());
    std::ranges::transform(curvatures.mean.download(), curvatures.gaussian.download(), principal.begin(),
                           principal_curvatures);
    for (const DerivedMap& map : derived_maps) {
      std::vector<float> values(areas.size());
      std::ranges::transform(principal, values.begin(), map.of);
      report += describe(map.name, format("{}.{}", hemisphere, surface_name), values, areas, arguments.has("-m"));
      if (arguments.has("--writeCurvatureFiles"))
        write_vertex_values(context.files, format("{}.{}.crv", path, map.name), values, surface.faces.size());
    }
  }
  if (const auto output = arguments.text("-o")) {
    context.files.write(*output, report);
  } else {
    context.write_output(report);
  }
}

}  // namespace

Command mris_curvature_stats() {
  return {.name = "mris_curvature_stats",
          .about = "Summarises maps of a hemisphere, and the curvatures of one of its surfaces.",
          .syntax = {.positionals = "SUBJECT HEMISPHERE [MAP...]",
                     .options = {option("-F", "NAME", "The surface (smoothwm)"),
                                 flag("-G",
                                      "Add Gaussian (K), mean (H) and principal (K1, K2) curvature, sharpness (S), "
                                      "curvedness (C), bending energy (BE) and folding (FI)"),
                                 flag("--writeCurvatureFiles",
                                      "Write those beside the surface, as SURFACE.K.crv and so on"),
                                 flag("-m", "Give the least and greatest values too"),
                                 option("-o", "FILE", "Write the summary here instead of printing it")}},
          .run = run};
}

}  // namespace gyrus::commands
