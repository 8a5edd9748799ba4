#include "io/base64.h"

#include <boost/beast/core/detail/base64.hpp>

namespace gyrus {

namespace base64 = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

Bytes from_base64(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; });
  Bytes bytes(text.size(), '\0');
  const auto [made, used] = base64::decode(bytes.data(), text.data(), text.size());
  if (text.find_first_not_of('=', used) != std::string::npos) throw Error("its base64 text is damaged");
  bytes.resize(made);
  return bytes;
}

}  // namespace gyrus
