#include "io/text_table.h"

#include <algorithm>
#include <array>
#include <map>

namespace gyrus {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<double> with_decimal_comma(const std::string& cell) {
  return cell.find(',') == std::string::npos ? std::nullopt : parse_number(replace_all(cell, ",", "."));
}

bool is_numeric(const std::string& cell) { return parse_number(cell) || with_decimal_comma(cell); }

/// As in 1,234 or 12.500.
bool may_mark_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const size_t place = cell.find(mark);
  return place >= 1 && place <= 3 && cell.size() == place + 4 && cell[0] != '0' &&
         cell.find_first_of("eE") == std::string_view::npos;
}

/// A row that starts with a spreadsheet's error, such as #DIV/0!, is none: it would be lost without a word.
bool is_comment(std::string_view line) {
  constexpr std::array errors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return line.starts_with(error); });
}

class CellScanner {
 public:
  CellScanner(std::string_view text, char separator)
      : rest_(text), stops_(std::string(separator == ' ' ? blanks : std::string(1, separator)) + "\r\n") {}

  std::vector<TextLine> rows() {
    std::vector<TextLine> found;
    while (!rest_.empty()) {
      TextLine row{line_, {}};
      skip_padding();
      if (is_comment(rest_)) take_until("\r\n");
      while (!at_line_end()) row.words.push_back(cell());
      while (!row.words.empty() && row.words.back().empty()) row.words.pop_back();
      if (!row.words.empty()) found.push_back(std::move(row));
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
      ++line_;
    }
    return found;
  }

 private:
  bool at_line_end() const { return rest_.empty() || rest_[0] == '\r' || rest_[0] == '\n'; }

  void skip_padding() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(stops_[0] == '\t' ? " " : blanks), rest_.size()));
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string cell() {
    std::string text;
    for (bool first = true; rest_.starts_with('"'); first = false) {
      rest_.remove_prefix(1);
      const std::string_view quoted = take_until("\"");
      if (rest_.empty()) throw Error("line {} opens a quotation mark that is never closed", line_);
      rest_.remove_prefix(1);
      line_ += static_cast<int>(std::ranges::count(quoted, '\n'));
      text.append(first ? "" : "\"").append(quoted);
    }
    text += take_until(stops_);
    if (!at_line_end()) rest_.remove_prefix(1);
    skip_padding();
    return std::string(trimmed(text));
  }

  std::string_view rest_;
  std::string stops_;
  int line_ = 1;
};

/// Whether blanks part the cells of a line whose commas are all inside numbers, as in `0,5 -0,5`.
bool has_only_decimal_commas(const std::string& line) {
  const auto words = split(line);
  return words.size() > 1 && std::ranges::all_of(words, [](const std::string& word) {
           return word.find(',') == std::string::npos ||
                  (with_decimal_comma(word) && word.front() != ',' && word.back() != ',');
         });
}

/// Typed files mix tabs with blanks.
bool has_several_numbers_between_tabs(const std::string& line) {
  return std::ranges::any_of(split(line, "\t"), [](const std::string& cell) {
    const auto words = split(cell);
    return words.size() > 1 && std::ranges::all_of(words, is_numeric);
  });
}

char guess_separator(std::string_view text) {
  constexpr size_t sample_bytes = size_t{1} << 20U;
  auto lines = split(text.substr(0, sample_bytes), "\r\n");
  std::erase_if(lines, [](const std::string& line) { return trimmed(line).empty() || is_comment(trimmed(line)); });
  const auto lines_with = [&](char mark) {
    return std::ranges::count_if(
        lines, [&](const std::string& line) { return trimmed(line).find(mark) != std::string_view::npos; });
  };
  const auto is_common = [&](char mark) { return 2 * lines_with(mark) >= std::ssize(lines); };
  if (is_common('\t') && lines_with('\t') >= lines_with(';'))
    return std::ranges::any_of(lines, has_several_numbers_between_tabs) ? ' ' : '\t';
  if (is_common(';')) return ';';
  const bool commas_part_cells = std::ranges::any_of(lines, [](const std::string& line) {
    return line.find(',') != std::string::npos && !has_only_decimal_commas(line);
  });
  return is_common(',') && commas_part_cells ? ',' : ' ';
}

size_t commonest_width(const std::vector<TextLine>& rows) {
  std::map<size_t, int, std::greater<>> counts;
  for (const TextLine& row : rows) ++counts[row.words.size()];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

TextRows::TextRows(std::string_view text, std::optional<char> separator) {
  if (text.size() > most_table_bytes)
    throw Error("it is past the {} MiB that a table may have", most_table_bytes >> 20U);
  if (text.find('\0') != std::string_view::npos) throw Error("it is not plain text; save it as text or CSV, in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // Excel's own way to name the separator.
  if (text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n')) {
    separator = text[4];
    text.remove_prefix(5);
  }
  separator_ = separator ? *separator : guess_separator(text);
  rows = CellScanner(text, separator_).rows();
  if (separator_ != ',' || text.find('"') != std::string_view::npos) {
    for (const TextLine& row : rows) {
      for (const std::string& cell : row.words) {
        has_decimal_comma_ |= with_decimal_comma(cell) && !may_mark_thousands(cell, ',');
        has_decimal_point_ |= !has_decimal_point_ && cell.find('.') != std::string::npos &&
                              !may_mark_thousands(cell, '.') && parse_number(cell);
      }
    }
  }
}

double TextRows::number(const TextLine& row, size_t column, std::string_view what) const {
  const auto place = [&] {
    return what.empty() ? format("line {}, column {}", row.number, column + 1)
                        : format("line {}, {}", row.number, what);
  };
  const std::string cell = column < row.words.size() ? row.words[column] : "";
  const auto ambiguous = [&](char mark) {
    return Error("{}: in '{}' the '{}' could mark decimals or thousands; write every number with a decimal point only",
                 place(), cell, mark);
  };
  if (const auto value = parse_number(cell)) {
    if (has_decimal_comma_ && may_mark_thousands(cell, '.')) throw ambiguous('.');
    return *value;
  }
  if (const auto value = with_decimal_comma(cell)) {
    if (may_mark_thousands(cell, ',') && (has_decimal_point_ || !has_decimal_comma_)) throw ambiguous(',');
    return *value;
  }
  const std::string lower = lower_case(cell);
  if (cell.empty() || lower == "na" || lower == "n/a" || lower == "nan" || lower == "#n/a")
    throw Error("{}: the value is missing{}; fill it in, or leave out the row", place(),
                lower == "nan" ? " (NaN)" : "");
  throw Error("{}: '{:.40}' is not a number; write digits with a decimal point and no thousands separator", place(),
              cell);
}

TextTable::TextTable(std::string_view text, Header header) : TextRows(text) {
  if (rows.empty()) throw Error("it is empty");
  size_t columns = commonest_width(rows);
  const auto is_title = [&](const TextLine& row) {
    if (std::ranges::all_of(row.words, is_numeric)) return false;
    const bool has_gaps = std::find(row.words.begin() + 1, row.words.end(), "") != row.words.end();
    if (separator() == ' ') return row.words.size() != columns;
    return row.words.size() < columns || (has_gaps && std::ranges::none_of(row.words, is_numeric));
  };
  const auto first = std::ranges::find_if_not(rows, is_title);
  if (first != rows.end()) rows.erase(rows.begin(), first);

  const TextLine top = rows.front();
  if (header == Header::required ? !is_numeric(top.words.back()) : std::ranges::none_of(top.words, is_numeric)) {
    names = top.words;
    columns = names.size();
    rows.erase(rows.begin());
    if (rows.empty()) throw Error("it has column names in line {}, but no rows", top.number);
  } else if (header == Header::required) {
    throw Error("line {} holds numbers, and no line above it names all its {} columns; add one", top.number, columns);
  }
  for (TextLine& row : rows) {
    if (row.words.size() > columns || (row.words.size() < columns && separator() == ' '))
      throw Error("line {} has {} cells, but the table has {} columns", row.number, row.words.size(), columns);
    row.words.resize(columns);
  }
  if (const std::string last = lower_case(rows.back().words[0]); last == "total" || last == "totals" || last == "sum")
    throw Error("line {} is a row of totals; delete it", rows.back().number);
}

std::optional<size_t> TextTable::find_column(std::string_view name) const {
  const auto plain = [](std::string_view text) { return join(split(lower_case(text), " _"), "_"); };
  const auto found = std::ranges::find(names, plain(name), plain);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

double TextTable::number(const TextLine& row, size_t column) const {
  return TextRows::number(row, column, column < names.size() ? std::string_view(names[column]) : "");
}

}  // namespace gyrus
