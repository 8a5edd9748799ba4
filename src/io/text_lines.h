#pragma once

#include "base/error.h"

namespace gyrus {

/// A line of a text file, split at blanks and tabs.
struct TextLine {
  int number = 0;
  std::vector<std::string> words;

  /// These throw an Error that names the line.
  double real(size_t index) const;
  int integer(size_t index) const;
};

/// The lines that hold something before any `comment` mark. LF, CRLF and CR end a line; a byte-order mark is dropped.
std::vector<TextLine> text_lines(std::string_view text, char comment = '#');

}  // namespace gyrus
