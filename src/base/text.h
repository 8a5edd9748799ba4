#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gyrus {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, with fmt's body compiled once instead of in every file.
template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

/// The non-empty pieces of `text` between any of the `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string lower_case(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The whole word as a finite number, in any locale.
std::optional<double> parse_number(std::string_view word);
std::optional<int> parse_integer(std::string_view word);

/// The words as one line that a POSIX shell splits back into them.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace gyrus
