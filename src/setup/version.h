#pragma once

#include <compare>
#include <string>
#include <vector>

namespace gyrus::setup {

/// The whole match and its groups, for an extended regular expression. Empty if it does not match.
std::vector<std::string> first_match(const std::string& text, const std::string& pattern);

/// A dotted number, of a toolkit, a driver, a compiler or a card. Its parts compare as integers: 12.10 is after 12.9.
class Version {
 public:
  /// Unknown, and before every other.
  Version() = default;
  /// From the first group of `pattern` in `text`; unknown if there is none.
  explicit Version(const std::string& text, const std::string& pattern = "([0-9]+(\\.[0-9]+)*)");
  Version(int first, int second);
  /// From CUDA's 1000 * major + 10 * minor.
  static Version of_cuda(int number) { return {number / 1000, number % 1000 / 10}; }

  bool known() const { return !parts_.empty(); }
  const std::string& text() const { return text_; }
  int part(size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  Version first_two() const { return {part(0), part(1)}; }
  /// Of a compute capability: 86 for 8.6, as in sm_86.
  int architecture() const { return 10 * part(0) + part(1); }
  bool starts_with(const Version& prefix) const;
  /// Whether it is no later than `limit` or a version that starts with it.
  bool within(const Version& limit) const { return *this <= limit || starts_with(limit); }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::string text_;
  std::vector<int> parts_;
};

}  // namespace gyrus::setup
