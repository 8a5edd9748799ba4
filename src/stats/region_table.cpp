#include "stats/region_table.h"

#include <map>

#include "base/text.h"

namespace gyrus {
namespace {

std::string numbers_of(const RegionMeasures& region) {
  return format("{:5}  {:5.0f}  {:5.0f}  {:5.3f} {:5.3f}  {:8.3f}  {:8.3f}  {:7.0f}  {:6.1f}", region.vertices(),
                region.area(), region.volume(), region.mean_thickness(), region.thickness_deviation(),
                region.mean_curvature(), region.gaussian_curvature(), region.folding_index(),
                region.intrinsic_curvature_index());
}

std::string sentences_of(const RegionMeasures& region) {
  return format(
      "number of vertices = {}\ntotal surface area = {:.0f} mm^2\ntotal gray matter volume = {:.0f} mm^3\n"
      "average cortical thickness = {:.3f} mm +- {:.3f} mm\naverage integrated rectified mean curvature = {:.3f}\n"
      "average integrated rectified Gaussian curvature = {:.3f}\nfolding index = {:.0f}\nintrinsic curvature index = "
      "{:.1f}\n",
      region.vertices(), region.area(), region.volume(), region.mean_thickness(), region.thickness_deviation(),
      region.mean_curvature(), region.gaussian_curvature(), region.folding_index(), region.intrinsic_curvature_index());
}

}  // namespace

std::vector<RegionRow> rows_by_region(const Annotation& annotation, const std::vector<VertexMeasures>& vertices) {
  std::map<int, RegionMeasures> totals;
  for (size_t i = 0; i < vertices.size(); ++i) totals[annotation.regions[i]].add(vertices[i]);
  std::vector<RegionRow> rows;
  for (const auto& [region, measures] : totals) {
    const ColourEntry* entry = annotation.table.find(region);
    if (entry == nullptr) continue;
    const std::string name = lower_case(entry->name);
    if (name != "unknown" && name != "corpuscallosum" && name != "medial_wall")
      rows.push_back({join(split(entry->name), "_"), measures});
  }
  return rows;
}

std::string region_table_rows(const std::vector<RegionRow>& rows) {
  std::string text;
  for (const auto& [name, measures] : rows) text += format("{:<39} {}\n", name, numbers_of(measures));
  return text;
}

std::string printed_region_rows(const std::vector<RegionRow>& rows, bool brief) {
  std::string text;
  for (const auto& [name, measures] : rows) {
    text += brief ? format("{}  {}\n", numbers_of(measures), name)
                  : format("structure is \"{}\"\n{}", name, sentences_of(measures));
  }
  return text;
}

std::string region_column_headers() {
  constexpr std::array<std::array<const char*, 3>, 10> columns{
      {{"StructName", "Structure Name", "NA"},
       {"NumVert", "Number of Vertices", "unitless"},
       {"SurfArea", "Surface Area", "mm^2"},
       {"GrayVol", "Gray Matter Volume", "mm^3"},
       {"ThickAvg", "Average Thickness", "mm"},
       {"ThickStd", "Thickness StdDev", "mm"},
       {"MeanCurv", "Integrated Rectified Mean Curvature", "mm^-1"},
       {"GausCurv", "Integrated Rectified Gaussian Curvature", "mm^-2"},
       {"FoldInd", "Folding Index", "unitless"},
       {"CurvInd", "Intrinsic Curvature Index", "unitless"}}};
  std::string text = format("# NTableCols {}\n", columns.size()), names;
  int number = 0;
  for (const auto& [name, description, unit] : columns) {
    text += format("# TableCol {0:2} ColHeader {1}\n# TableCol {0:2} FieldName {2}\n# TableCol {0:2} Units     {3}\n",
                   ++number, name, description, unit);
    names += format(" {}", name);
  }
  return text + "# ColHeaders" + names + "\n";
}

}  // namespace gyrus
