#include "cli/options.h"

#include <algorithm>

namespace gyrus {
namespace {

bool looks_like_flag(const std::string& word) { return word.size() > 1 && word[0] == '-' && !parse_number(word); }

std::string first_name(const Option& option) { return option.names.substr(0, option.names.find('|')); }

const Option* find_option(const Syntax& syntax, const std::string& word) {
  const auto loosely = [&](const std::string& name) {
    const std::string bare = syntax.any_dashes && name.starts_with("--") ? name.substr(1) : name;
    return syntax.ignore_case ? lower_case(bare) : bare;
  };
  for (const bool exact : {true, false}) {
    for (const Option& option : syntax.options) {
      for (const std::string& name : split(option.names, "|")) {
        if (exact ? name == word : loosely(name) == loosely(word)) return &option;
      }
    }
  }
  return nullptr;
}

bool is_required(const std::string& slot) { return !slot.starts_with('['); }

void check_positionals(const std::string& pattern, const std::vector<std::string>& given) {
  const auto slots = split(pattern);
  const auto needed = std::ranges::count_if(slots, is_required);
  if (std::ssize(given) < needed) throw Error("it needs {}, but got {} of them; see --help", pattern, given.size());
  if (given.size() > slots.size() && pattern.find("...") == std::string::npos)
    throw Error("'{}' is one argument too many; see --help", given[slots.size()]);
}

double to_number(const std::string& name, const std::string& word) {
  if (const auto value = parse_number(word)) return *value;
  throw Error("{} needs a number, not '{}'", name, word);
}

int to_integer(const std::string& name, const std::string& word) {
  if (const auto value = parse_integer(word)) return *value;
  throw Error("{} needs a whole number, not '{}'", name, word);
}

template <class Number>
Number in_range(const std::string& name, std::optional<Number> value, Number fallback, Number low, Number high) {
  if (value && (*value < low || *value > high))
    throw Error("{} must be between {} and {}, not {}", name, low, high, *value);
  return value.value_or(fallback);
}

}  // namespace

Arguments::Arguments(const Syntax& syntax, const std::vector<std::string>& words) : words_(words) {
  for (const Option& option : syntax.options) uses_[first_name(option)];
  for (size_t next = 0; next < words.size();) {
    Use use{static_cast<int>(next), {}};
    const std::string& word = words[next++];
    const size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    const Option* option = word.starts_with('-') ? find_option(syntax, word.substr(0, equals)) : nullptr;
    if (option == nullptr) {
      if (looks_like_flag(word)) throw Error("{} is not a flag that gyrus supports here; see --help", word);
      positionals_.push_back(word);
      continue;
    }
    if (option->kind == Option::Kind::refused) throw Error("{} is not supported: {}", word, option->help);
    if (equals != std::string::npos) use.values.push_back(word.substr(equals + 1));
    const auto slots = split(option->values);
    if (use.values.size() > slots.size()) throw Error("{}: this flag takes no value", word);
    const bool is_list = option->values.ends_with("...");
    // A value in brackets may be left out, and is then empty.
    const auto needed = static_cast<size_t>(std::ranges::count_if(slots, is_required));
    while (next < words.size() && (is_list || use.values.size() < slots.size()) &&
           (!looks_like_flag(words[next]) || (!is_list && use.values.size() < needed)))
      use.values.push_back(words[next++]);
    if (use.values.size() < needed) throw Error("{} must be followed by {}", word, option->values);
    if (!is_list) use.values.resize(slots.size());
    uses_[first_name(*option)].push_back(std::move(use));
  }
  check_positionals(syntax.positionals, positionals_);
}

const std::vector<Arguments::Use>& Arguments::uses(const std::string& name) const {
  const auto found = uses_.find(name);
  if (found == uses_.end()) throw std::logic_error(name + " is not the first name of an option");
  return found->second;
}

const std::string& Arguments::positional(int index) const {
  return positionals_.at(index < 0 ? positionals_.size() + index : index);
}

std::optional<std::string> Arguments::text(const std::string& name, size_t index) const {
  return has(name) ? std::optional(uses(name).back().values.at(index)) : std::nullopt;
}

std::string Arguments::required(const std::string& name, size_t index) const {
  if (!has(name)) throw Error("{} is required; see --help", name);
  return uses(name).back().values.at(index);
}

std::optional<double> Arguments::number(const std::string& name, size_t index) const {
  return has(name) ? std::optional(to_number(name, required(name, index))) : std::nullopt;
}

std::optional<int> Arguments::integer(const std::string& name, size_t index) const {
  return has(name) ? std::optional(to_integer(name, required(name, index))) : std::nullopt;
}

double Arguments::number_in(const std::string& name, double fallback, double low, double high) const {
  return in_range(name, number(name), fallback, low, high);
}

int Arguments::integer_in(const std::string& name, int fallback, int low, int high) const {
  return in_range(name, integer(name), fallback, low, high);
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  std::vector<std::string> values;
  for (const Use& use : uses(name)) values.insert(values.end(), use.values.begin(), use.values.end());
  return values;
}

std::vector<double> Arguments::all_numbers(const std::string& name) const {
  std::vector<double> values;
  for (const std::string& word : all(name)) values.push_back(to_number(name, word));
  return values;
}

std::vector<int> Arguments::all_integers(const std::string& name) const {
  std::vector<int> values;
  for (const std::string& word : all(name)) values.push_back(to_integer(name, word));
  return values;
}

}  // namespace gyrus
