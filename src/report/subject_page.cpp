#include "report/subject_page.h"

#include <future>

#include "cli/command.h"
#include "io/colour_table_file.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "report/html.h"
#include "report/run_sections.h"
#include "report/slices.h"
#include "report/subject_figures.h"
#include "report/surface_picture.h"

namespace gyrus {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string slices_section(const Files& files, const std::string& folder) {
  const auto first_present = [&](const std::string& names) -> std::optional<std::string> {
    for (const std::string& name : split(names)) {
      if (std::string path = format("{}/{}", folder, name); files.exists(path)) return path;
    }
    return {};
  };
  const auto scan = first_present("mri/T1.mgz mri/nu.mgz mri/orig.mgz");
  if (!scan) return "";
  ColourTable colours = read_colour_table(files, data_file("colours/aseg.txt"));
  // The outlines show the cerebrum's cortex and white matter.
  std::erase_if(colours.entries,
                [](const ColourEntry& entry) { return entry.name.find("-Cerebral-") != std::string::npos; });
  SliceLayers layers{.scan = read_volume(files, *scan), .colours = std::move(colours)};
  if (const auto labels = first_present("mri/aseg.mgz mri/aseg.presurf.mgz"))
    layers.labels = read_volume_on_grid(files, *labels, layers.scan.geometry, *scan);
  for (const char* hemisphere : {"lh", "rh"}) {
    if (const auto white = first_present(format("surf/{0}.white surf/{0}.white.preaparc", hemisphere)))
      layers.white.push_back(read_surface_for_grid(files, *white, layers.scan.geometry));
    if (const auto pial = first_present(format("surf/{}.pial", hemisphere)))
      layers.pial.push_back(read_surface_for_grid(files, *pial, layers.scan.geometry));
  }
  return "<h2>Slices</h2>\n" + html_slices(layers);
}

ColourScale thickness_scale() {
  return {{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}, 1, 4};
}

struct HemisphereViews {
  std::string thickness_html, regions_html;
};

HemisphereViews hemisphere_views(const Files& files, const std::string& folder, const std::string& hemisphere) {
  const std::string inflated = format("{}/surf/{}.inflated", folder, hemisphere);
  const std::string thickness = format("{}/surf/{}.thickness", folder, hemisphere);
  const std::string regions = format("{}/label/{}.aparc.annot", folder, hemisphere);
  if (!files.exists(inflated) || !files.exists(thickness) || !files.exists(regions)) return {};
  const Surface surface = read_surface(files, inflated);
  const size_t count = surface.vertices.size();
  const std::vector<float> mm = read_vertex_values(files, thickness, count);
  const Annotation annotation = read_annotation_for(files, regions, count);
  const ColourScale scale = thickness_scale();
  std::vector<Colour> by_thickness(count, Colour::grey(170));
  std::vector<Colour> by_region = by_thickness;
  for (size_t vertex = 0; vertex < count; ++vertex) {
    const ColourEntry* region = annotation.table.find(annotation.regions[vertex]);
    if (region == nullptr || region->name == "unknown") continue;
    by_thickness[vertex] = scale(mm[vertex]);
    by_region[vertex] = colour_of(*region);
  }
  return {html_hemisphere(surface, by_thickness, hemisphere), html_hemisphere(surface, by_region, hemisphere)};
}

std::string cortex_sections(const HemisphereViews& left, const HemisphereViews& right) {
  if (left.thickness_html.empty() && right.thickness_html.empty()) return "";
  return format(
      "<h2>Thickness</h2>\n<div class=\"row\">{}{}</div>\n{}<h2>Regions</h2>\n<div class=\"row\">{}{}</div>\n",
      left.thickness_html, right.thickness_html, html_colour_bar(thickness_scale(), "mm"), left.regions_html,
      right.regions_html);
}

std::string checks_table(const std::vector<SubjectFigures::Check>& checks, bool passed, bool unusual = false) {
  const auto number = [](std::optional<double> value) { return value ? format("{:.4g}", *value) : ""; };
  Rows rows;
  for (const auto& check : checks) {
    if (check.passed != passed || check.unusual != unusual) continue;
    rows.push_back({escaped(check.name), number(check.value), number(check.low), number(check.high),
                    escaped(check.place), escaped(check.meaning)});
  }
  return rows.empty() ? "" : html_table({"Check", "Value", "Least", "Most", "Place", "Meaning"}, rows);
}

std::string checks_section(const std::vector<SubjectFigures::Check>& checks) {
  if (checks.empty()) return "<p id=\"verdict\" class=\"note\">No checks have been made.</p>\n";
  const auto failed = std::ranges::count(checks, false, &SubjectFigures::Check::passed);
  const std::string verdict =
      failed == 0 ? format("<p id=\"verdict\" class=\"good\">All {} checks passed.</p>", checks.size())
                  : format("<p id=\"verdict\" class=\"bad\">{} of {} checks failed.</p>", failed, checks.size());
  const std::string unusual = checks_table(checks, true, true);
  return format("{}\n{}{}{}<details><summary>Checks that passed</summary>{}</details>\n", verdict,
                checks_table(checks, false), unusual.empty() ? "" : "<p class=\"note\">Unusual, but no fault:</p>",
                unusual, checks_table(checks, true));
}

/// A name, then the left and the right value.
class SidedRows {
 public:
  void set(const std::string& name, bool left, const std::string& value) {
    auto row = std::ranges::find(rows, escaped(name), [](const auto& cells) { return cells[0]; });
    if (row == rows.end()) row = rows.insert(row, {escaped(name), "", ""});
    (*row)[left ? 1 : 2] = value;
  }

  Rows rows;
};

std::string measures_section(const SubjectFigures& figures) {
  if (figures.structures.empty()) return "";
  const auto ml = [](double mm3) { return format("{:.2f}", mm3 / 1000); };
  Rows whole;
  for (const auto& total : figures.totals) whole.push_back({escaped(total.name), ml(total.mm3)});
  SidedRows paired;
  for (const auto& [name, mm3] : figures.structures) {
    if (mm3 == 0) continue;
    if (name.starts_with("Left-") || name.starts_with("Right-")) {
      paired.set(name.substr(name.find('-') + 1), name.starts_with('L'), ml(mm3));
    } else {
      whole.push_back({escaped(name), ml(mm3)});
    }
  }
  SidedRows thickness;
  for (const auto& region : figures.regions)
    thickness.set(region.name, region.hemisphere == "lh", format("{:.2f}", region.thickness_mm));
  return format("<h2>Volumes and thickness</h2>\n<div class=\"row\">{}{}{}</div>\n",
                html_table({"Volume", "ml"}, whole), html_table({"Volume, ml", "Left", "Right"}, paired.rows),
                html_table({"Thickness, mm", "Left", "Right"}, thickness.rows));
}

}  // namespace

std::string subject_page(const Files& files, const std::string& subject_folder) {
  const auto views_of = [&](const char* hemisphere) {
    return std::async(std::launch::async,
                      [&, hemisphere] { return hemisphere_views(files, subject_folder, hemisphere); });
  };
  auto left = views_of("lh");
  auto right = views_of("rh");
  const std::string slices = slices_section(files, subject_folder);
  const SubjectFigures figures = read_subject_figures(files, subject_folder);
  return html_page(file_name_of(subject_folder),
                   failure_section(files, subject_folder) + checks_section(figures.checks) + slices +
                       cortex_sections(left.get(), right.get()) + measures_section(figures) +
                       times_section(files, subject_folder) + methods_section(files, subject_folder));
}

}  // namespace gyrus
