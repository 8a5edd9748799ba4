#include "report/html.h"

#include <algorithm>
#include <cmath>

#include "io/base64.h"

namespace gyrus {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1280px; margin: auto; padding: 8px 24px 48px }
h1 { overflow-wrap: anywhere; white-space: pre-wrap; margin-bottom: 4px }
h2 { border-bottom: 1px solid #d0d7de; margin-top: 32px; padding-bottom: 4px }
p { max-width: 60em }
.row { display: flex; flex-wrap: wrap; gap: 8px 32px; align-items: flex-start }
figure { margin: 0; flex: 1 1 260px } figure img { width: 100% }
figcaption, .note { color: #57606a } figcaption { text-align: center }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: left; border-bottom: 1px solid #eaeef2; vertical-align: top }
th { cursor: pointer; border-color: #8c959f } .number { text-align: right } tbody tr:hover { background: #f6f8fa }
.good { color: #116329 } .bad { color: #b3261e; font-weight: 600 }
.bar { width: 320px; margin: 8px auto } .bar div { display: flex; justify-content: space-between; min-height: 14px }
)";

constexpr std::string_view sorting_script = R"(
for (const heading of document.querySelectorAll("th")) heading.onclick = () => {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.sign = -(heading.sign || 1);
  const text = row => row.cells[heading.cellIndex].textContent;
  body.append(...[...body.rows].sort((a, b) => sign * (text(a) - text(b) || text(a).localeCompare(text(b)))));
};
)";

}  // namespace

std::string html_page(const std::string& title, const std::string& body_html) {
  return format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{0}</title>\n"
      "<style>{1}</style>\n<h1>{0}</h1>\n{2}<script>{3}</script>\n</html>\n",
      escaped(title), style, body_html, sorting_script);
}

std::string link_address(const std::string& path) {
  std::string address;
  for (const unsigned char letter : path) {
    const bool plain = std::isalnum(letter) != 0 || std::string_view("/-_.").find(letter) != std::string_view::npos;
    address += plain ? std::string(1, letter) : format("%{:02X}", letter);
  }
  return address;
}

std::string html_link(const std::string& path, const std::string& text) {
  return format("<a href=\"{}\">{}</a>", link_address(path), escaped(text));
}

std::string html_table(const std::vector<std::string>& headings,
                       const std::vector<std::vector<std::string>>& cells_html) {
  std::vector<std::string_view> classes(headings.size());
  for (size_t column = 0; column < headings.size(); ++column) {
    if (std::ranges::any_of(cells_html, [&](const auto& row) { return parse_number(row.at(column)).has_value(); }))
      classes[column] = " class=\"number\"";
  }
  std::string html = "<table><thead><tr>";
  for (size_t column = 0; column < headings.size(); ++column)
    html += format("<th{}>{}", classes[column], escaped(headings[column]));
  html += "<tbody>\n";
  for (const auto& row : cells_html) {
    html += "<tr>";
    for (size_t column = 0; column < headings.size(); ++column)
      html += format("<td{}>{}</td>", classes[column], row.at(column));
    html += "\n";
  }
  return html + "</table>\n";
}

std::string html_figure(const Picture& picture, const std::string& caption) {
  return format("<figure><img alt=\"{0}\" src=\"data:image/jpeg;base64,{1}\"><figcaption>{0}</figcaption></figure>\n",
                escaped(caption), to_base64(encode_jpeg(picture)));
}

Colour ColourScale::operator()(double value) const {
  const double share = value > low ? std::min((value - low) / (high - low), 1.0) : 0;
  const double place = share * static_cast<double>(stops.size() - 1);
  const Colour below = stops[static_cast<size_t>(place)];
  const Colour above = stops[static_cast<size_t>(std::ceil(place))];
  const auto mix = [&](u8 a, u8 b) { return static_cast<u8>(std::lround(std::lerp(a, b, place - std::floor(place)))); };
  return {mix(below.red, above.red), mix(below.green, above.green), mix(below.blue, above.blue)};
}

std::string css_colour(Colour colour) { return format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue); }

std::string html_colour_bar(const ColourScale& scale, const std::string& caption) {
  std::string stops;
  for (const Colour stop : scale.stops) stops += ", " + css_colour(stop);
  return format(
      "<div class=\"bar\"><div style=\"background: linear-gradient(to right{})\"></div>"
      "<div><span>{:.3g}</span><span>{}</span><span>{:.3g}</span></div></div>\n",
      stops, scale.low, escaped(caption), scale.high);
}

}  // namespace gyrus
