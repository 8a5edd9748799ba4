#include "report/analysis_page.h"

#include "io/base64.h"
#include "report/html.h"

namespace gyrus {
namespace {

/// A pixel for each entry, darker for greater values within its column.
std::string design_image(const Matrix& design) {
  Picture picture(design.columns, design.rows);
  for (int column = 0; column < design.columns; ++column) {
    double low = 0;
    double high = 0;
    for (int row = 0; row < design.rows; ++row)
      std::tie(low, high) = std::pair(std::min(low, design(row, column)), std::max(high, design(row, column)));
    const ColourScale scale{{{240, 244, 250}, {25, 60, 120}}, low, high};
    for (int row = 0; row < design.rows; ++row) picture(column, row) = scale(design(row, column));
  }
  return format(
      "<img alt=\"The design matrix\" style=\"display: block; width: 100%; height: 240px; image-rendering: pixelated\" "
      "src=\"data:image/png;base64,{}\">",
      to_base64(encode_png(picture)));
}

std::string measure_name(const NullDistribution& null) {
  if (null.rule.measure == ClusterMeasure::size) return null.subject.empty() ? "Size (mm³)" : "Size (mm²)";
  return null.rule.measure == ClusterMeasure::mass ? "Mass" : "TFCE";
}

/// Observed clusters are marks above the bars; those past the right end stand at it.
std::string null_histogram(const ClusterQuery& query, const std::vector<Cluster>& clusters) {
  constexpr int bins = 60;
  constexpr double width = 600;
  constexpr double height = 150;
  const NullDistribution& null = *query.null;
  const double critical = CorrectedP::of_clusters(null, query.spaces).critical_value(query.most_p);
  const double end = std::max(1.05 * std::ranges::max(null.repetitions, {}, &Repetition::largest).largest, 1e-9);
  std::array<int, bins> counts{};
  for (const Repetition& repetition : null.repetitions)
    ++counts.at(std::clamp(static_cast<int>(bins * repetition.largest / end), 0, bins - 1));
  const auto x_of = [&](double value) { return width * std::min(value / end, 1.0); };
  std::string svg =
      "<svg role=\"img\" aria-label=\"The null distribution\" viewBox=\"-30 -36 680 232\" style=\"max-width: 680px\" "
      "font-size=\"12\" text-anchor=\"middle\">";
  for (int bin = 0; bin < bins; ++bin) {
    const double bar = height * counts.at(bin) / std::ranges::max(counts);
    svg += format(R"(<rect x="{:.1f}" y="{:.1f}" width="9" height="{:.1f}" fill="#8c9bb5"/>)", bin * width / bins,
                  height - bar, bar);
  }
  svg += format(R"(<path d="M0 {}h{}" stroke="#57606a"/>)", height, width);
  for (int tick = 0; tick <= 4; ++tick)
    svg += format(R"(<text x="{}" y="{}">{:.4g}</text>)", tick * width / 4, height + 16, tick * end / 4);
  if (std::isfinite(critical))
    svg += format(
        R"(<path d="M{0:.1f} -18V{1}" stroke="#1c2128" stroke-dasharray="4"/><text x="{0:.1f}" y="-24">p = {2:g} at {3:.4g}</text>)",
        x_of(critical), height, query.most_p, critical);
  for (const Cluster& cluster : clusters)
    svg += format(R"(<path d="M{:.1f} {}l-5 -10h10z" fill="#c81414"><title>{:.4g}</title></path>)",
                  x_of(cluster.measure), height - 2, cluster.measure);
  return svg + format(
                   "<text x=\"{}\" y=\"{}\">The largest of each repetition: {}. Red marks are the clusters "
                   "below.</text></svg>\n",
                   width / 2, height + 38, measure_name(null));
}

std::string cluster_rows(const NullDistribution& null, const std::vector<Cluster>& clusters) {
  if (clusters.empty()) return "<p>No cluster passes.</p>\n";
  std::vector<std::string> headings{
      "Cluster", "Corrected p", null.subject.empty() ? "Size (mm³)" : "Size (mm²)", "Points", "Peak -log10 p", "X", "Y",
      "Z",       "Region"};
  const bool by_size = null.rule.measure == ClusterMeasure::size;
  if (!by_size) headings.push_back(measure_name(null));
  std::vector<std::vector<std::string>> rows;
  for (const Cluster& cluster : clusters) {
    rows.push_back({format("{}", rows.size() + 1), format("{:.4f}", cluster.p), format("{:.1f}", cluster.size),
                    format("{}", cluster.points.size()), format("{:.2f}", cluster.peak_value),
                    format("{:.1f}", cluster.position.x), format("{:.1f}", cluster.position.y),
                    format("{:.1f}", cluster.position.z), escaped(cluster.region), format("{:.1f}", cluster.measure)});
  }
  return html_table(headings, rows);
}

}  // namespace

std::string analysis_page(const std::string& title, const std::string& command_line, const std::string& sections_html) {
  return html_page(title, format("<p class=\"note\"><code>{}</code></p>\n{}", escaped(command_line), sections_html));
}

std::string html_design(const Model& model) {
  const int columns = model.design.columns;
  const char* style = columns > 10 ? "writing-mode: vertical-rl; font-size: 11px; padding: 0"
                                   : "overflow-wrap: anywhere; text-align: center";
  std::string html = format(
      "<h2>Design</h2>\n<table style=\"table-layout: fixed; width: {}px; max-width: 100%\"><tr><td style=\"width: "
      "140px\">",
      160 + 110 * columns);
  for (int column = 0; column < columns; ++column)
    html += format("<td style=\"{}\">{}", style, escaped(model.column_name(column)));
  html += format("\n<tr><td>{} subjects<td colspan=\"{}\" style=\"padding: 0\">{}\n", model.design.rows, columns,
                 design_image(model.design));
  for (const Contrast& contrast : model.contrasts) {
    for (int row = 0; row < contrast.weights.rows; ++row) {
      html += format("<tr><td style=\"overflow-wrap: anywhere\">{}", row == 0 ? escaped(contrast.name) : "");
      for (const double weight : contrast.weights.row(row).first(columns))
        html += format("<td style=\"{}\">{:g}", style, weight);
    }
  }
  return html + "</table>\n";
}

std::string html_corrected(const ClusterQuery& query, const ClusterTable& table, const std::string& map_html) {
  const NullDistribution& null = *query.null;
  const char* tail = query.tail == Tail::both
                         ? "both signs"
                         : (query.tail == Tail::positive ? "positive effects" : "negative effects");
  const std::string forming = null.rule.measure == ClusterMeasure::tfce
                                  ? "TFCE"
                                  : format("Clusters formed at p = {:.2g}", std::pow(10, -null.threshold));
  std::string text =
      format("{}, for {}, against {} repetitions of {}", forming, tail, null.repetitions.size(), escaped(null.type));
  if (null.null_fwhm > 0) text += format(" at a FWHM of {:.1f} mm", null.null_fwhm);
  if (query.spaces > 1) text += format(", corrected for {} spaces", query.spaces);
  text += null.type.ends_with("-z")
              ? ". On real anatomy this method finds too many false clusters; permutation does not."
              : ".";
  return format("<h2>{}</h2>\n<p>{}</p>\n{}{}{}", escaped(null.contrast), text, map_html,
                null_histogram(query, table.clusters), cluster_rows(null, table.clusters));
}

std::string html_column_tests(const std::string& contrast, const std::vector<std::string>& columns,
                              const std::vector<float>& gamma, const std::vector<float>& sig,
                              const std::vector<float>& fdr_sig) {
  const auto p_text = [](float value) { return format("{:.2g}", std::pow(10.0, -std::abs(value))); };
  std::vector<std::vector<std::string>> rows;
  for (size_t k = 0; k < columns.size(); ++k)
    rows.push_back({escaped(columns[k]), format("{:.4g}", gamma[k]), p_text(sig[k]), p_text(fdr_sig[k])});
  return format("<h2>{}</h2>\n{}", escaped(contrast),
                html_table({"Measure", "Effect", "p", "False discovery rate"}, rows));
}

}  // namespace gyrus
