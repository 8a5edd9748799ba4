// A command's option table. Parsing, --help and the reference pages all come from it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "compute/portable.h"

namespace gyrus {

struct Option {
  enum class Kind : u8 { acts, no_effect, refused };

  /// Spellings with their dashes, separated by '|'. The command asks by the first.
  std::string names;
  /// One word for each value, such as "X Y Z". "FILE..." takes every word up to the next flag.
  std::string values;
  /// What it does, with the default in brackets; for a refused flag, why.
  std::string help;
  Kind kind = Kind::acts;
};

inline Option flag(std::string names, std::string help) { return {std::move(names), "", std::move(help)}; }
inline Option option(std::string names, std::string values, std::string help) {
  return {std::move(names), std::move(values), std::move(help)};
}
/// Only for flags that tune FreeSurfer's own optimiser or logging.
inline Option no_effect(std::string names, std::string values = "") {
  return {std::move(names), std::move(values), "", Option::Kind::no_effect};
}
inline Option refused(std::string names, std::string why) {
  return {std::move(names), "", std::move(why), Option::Kind::refused};
}

struct Syntax {
  /// One word for each, such as "IN... ATLAS [OUT]": "..." repeats and brackets mark what may be left out.
  std::string positionals;
  std::vector<Option> options;
  /// An exact match always wins.
  bool ignore_case = false;
  /// Whether -name and --name are the same flag.
  bool any_dashes = false;
};

/// A parsed command line. Flags may stand anywhere; of a repeated one, the last counts unless `all` is asked.
/// Asking for a name that the table lacks is a bug, and throws.
class Arguments {
 public:
  Arguments(const Syntax& syntax, const std::vector<std::string>& words);

  const std::vector<std::string>& words() const { return words_; }
  const std::vector<std::string>& positionals() const { return positionals_; }
  /// A negative index counts from the end.
  const std::string& positional(int index) const;

  bool has(const std::string& name) const { return !uses(name).empty(); }
  /// The index in `words` of the flag's last use, or -1: for flags that undo each other.
  int position(const std::string& name) const { return has(name) ? uses(name).back().position : -1; }

  /// `index` picks among the flag's values.
  std::optional<std::string> text(const std::string& name, size_t index = 0) const;
  std::optional<double> number(const std::string& name, size_t index = 0) const;
  std::optional<int> integer(const std::string& name, size_t index = 0) const;
  /// Throws if the flag is missing.
  std::string required(const std::string& name, size_t index = 0) const;

  /// With a default, and the range outside which the value is refused.
  double number_in(const std::string& name, double fallback, double low, double high) const;
  int integer_in(const std::string& name, int fallback, int low, int high) const;

  /// The values of all uses of the flag, in order.
  std::vector<std::string> all(const std::string& name) const;
  std::vector<double> all_numbers(const std::string& name) const;
  std::vector<int> all_integers(const std::string& name) const;

 private:
  struct Use {
    int position;
    std::vector<std::string> values;
  };

  const std::vector<Use>& uses(const std::string& name) const;

  std::vector<std::string> words_, positionals_;
  std::map<std::string, std::vector<Use>> uses_;
};

}  // namespace gyrus
