#pragma once

#include "io/bytes.h"

namespace gyrus {

std::string to_base64(std::string_view bytes);
/// Blanks and line ends are skipped.
Bytes from_base64(std::string text);

}  // namespace gyrus
