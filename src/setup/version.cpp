#include "setup/version.h"

#include <regex.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.h"

namespace gyrus::setup {

std::vector<std::string> first_match(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NEWLINE) != 0)
    throw std::invalid_argument(pattern + " is not a regular expression");
  std::vector<regmatch_t> places(compiled.re_nsub + 1);
  if (regexec(&compiled, text.c_str(), places.size(), places.data(), 0) != 0) places.clear();
  regfree(&compiled);
  std::vector<std::string> groups;
  for (const regmatch_t& place : places)
    groups.push_back(place.rm_so < 0 ? "" : text.substr(place.rm_so, place.rm_eo - place.rm_so));
  return groups;
}

Version::Version(const std::string& text, const std::string& pattern) {
  const auto groups = first_match(text, pattern);
  if (groups.empty()) return;
  text_ = groups.at(1);
  for (const std::string& part : split(text_, ".")) parts_.push_back(parse_integer(part).value_or(0));
}

Version::Version(int first, int second) : text_(format("{}.{}", first, second)), parts_{first, second} {}

bool Version::starts_with(const Version& prefix) const {
  return prefix.known() && std::ranges::mismatch(prefix.parts_, parts_).in1 == prefix.parts_.end();
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (size_t index = 0; index < std::max(parts_.size(), other.parts_.size()); ++index) {
    if (part(index) != other.part(index)) return part(index) <=> other.part(index);
  }
  return std::strong_ordering::equal;
}

}  // namespace gyrus::setup
