// Tables as people type them and spreadsheets save them: tabs, semicolons, commas or blanks between the cells,
// quotes, any line ends, a byte-order mark, empty rows, `#` comment lines, a title, and decimal commas.
#pragma once

#include "io/text_lines.h"

namespace gyrus {

inline constexpr size_t most_table_bytes = size_t{256} << 20U;

/// The rows of a file, which may differ in length. Cells are trimmed, and empty ones at the end of a row dropped.
class TextRows {
 public:
  /// `separator` is a tab, ';', ',' or ' ' (any run of blanks and tabs). Without it the text decides.
  explicit TextRows(std::string_view text, std::optional<char> separator = {});

  std::vector<TextLine> rows;

  char separator() const { return separator_; }
  /// Throws an Error that names the line, and `what` if given, unless the cell is a number with one meaning.
  double number(const TextLine& row, size_t column, std::string_view what = "") const;

 private:
  char separator_;
  /// Whether some cell can only be read with that decimal mark.
  bool has_decimal_comma_ = false, has_decimal_point_ = false;
};

/// Rows of one length, without the title above them. Missing cells are empty strings.
class TextTable : public TextRows {
 public:
  enum class Header : bool { optional, required };

  explicit TextTable(std::string_view text, Header header = Header::required);

  /// Empty if the table has no header.
  std::vector<std::string> names;

  size_t width() const { return rows.front().words.size(); }
  /// In any letter case.
  std::optional<size_t> find_column(std::string_view name) const;
  double number(const TextLine& row, size_t column) const;
};

}  // namespace gyrus
