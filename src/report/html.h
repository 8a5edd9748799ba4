// Pieces of self-contained pages. A parameter is plain text, and gets escaped, unless its name ends in `_html`.
#pragma once

#include "io/markup.h"
#include "io/picture_file.h"
#include "volume/colour_table.h"

namespace gyrus {

/// The title is also the heading. In the body, `<div class="row">` sets figures or tables side by side.
std::string html_page(const std::string& title, const std::string& body_html);

/// `path` is a file's, relative to the page.
std::string link_address(const std::string& path);
std::string html_link(const std::string& path, const std::string& text);

/// Numbers are set to the right. A click on a heading sorts the rows.
std::string html_table(const std::vector<std::string>& headings,
                       const std::vector<std::vector<std::string>>& cells_html);

/// The picture as a JPEG inside the page.
std::string html_figure(const Picture& picture, const std::string& caption);

/// Colours at even steps from `low` to `high`.
struct ColourScale {
  std::vector<Colour> stops;
  double low = 0, high = 1;

  /// Values beyond an end get its colour.
  Colour operator()(double value) const;
};

std::string html_colour_bar(const ColourScale& scale, const std::string& caption);

std::string css_colour(Colour colour);

inline Colour colour_of(const ColourEntry& entry) {
  return {static_cast<u8>(entry.red), static_cast<u8>(entry.green), static_cast<u8>(entry.blue)};
}

}  // namespace gyrus
