#pragma once

#include "base/text.h"

namespace gyrus {

/// For an element's content or a quoted attribute, in HTML or XML.
inline std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += format("&#{};", static_cast<int>(letter));
    }
  }
  return result;
}

}  // namespace gyrus
