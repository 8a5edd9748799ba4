#pragma once

#include <stdexcept>

#include "base/text.h"

namespace gyrus {

/// A failure that the user can act on. The message is one line: the file, the cause, what to do.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit Error(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments)
      : std::runtime_error(format_arguments(pattern, fmt::make_format_args(arguments...))) {}
};

/// Runs `action`, and puts `subject` (usually a file name) in front of any Error from it.
template <class Action>
auto about(const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error("{}: {}", subject, error.what());
  }
}

}  // namespace gyrus
