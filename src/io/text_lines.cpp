#include "io/text_lines.h"

#include <algorithm>

namespace gyrus {
namespace {

template <class Parse>
auto parsed_word(const TextLine& line, size_t index, const char* kind, Parse parse) {
  if (index >= line.words.size())
    throw Error("line {} has {} fields, and needs at least {}", line.number, line.words.size(), index + 1);
  const auto value = parse(line.words[index]);
  if (!value) throw Error("line {} has '{}' where {} should be", line.number, line.words[index], kind);
  return *value;
}

}  // namespace

double TextLine::real(size_t index) const {
  return parsed_word(*this, index, "a number with a decimal point", parse_number);
}
int TextLine::integer(size_t index) const { return parsed_word(*this, index, "a whole number", parse_integer); }

std::vector<TextLine> text_lines(std::string_view text, char comment) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<TextLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line{text.begin(),
                                std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; })};
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    auto words = split(line.substr(0, line.find(comment)));
    if (!words.empty()) lines.push_back({number, std::move(words)});
  }
  return lines;
}

}  // namespace gyrus
