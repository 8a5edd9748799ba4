#include "io/fsgd_file.h"

#include <algorithm>
#include <utility>

#include "io/text_table.h"

namespace gyrus {
namespace {

constexpr size_t most_names = 128;
constexpr size_t most_subjects = 40000;
constexpr std::string_view first_keyword = "groupdescriptorfile";

/// What follows the first keyword tells how the file was saved.
char separator_of(std::string_view text) {
  const std::string start = lower_case(text.substr(0, 1 << 16));
  const size_t keyword = start.find(first_keyword);
  const size_t next =
      keyword == std::string::npos ? keyword : start.find_first_not_of("\" ", keyword + first_keyword.size());
  return next != std::string::npos && (start[next] == ',' || start[next] == ';') ? start[next] : ' ';
}

/// Without a comment at the end, or the commas that people type between words.
void tidy(std::vector<std::string>& words, char separator) {
  words.erase(std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('#'); }), words.end());
  if (separator != ' ') {
    if (words.size() == 1) words = split(words[0]);
    return;
  }
  for (std::string& word : words) word.erase(word.find_last_not_of(",;") + 1);
  std::erase(words, "");
}

class FsgdReader {
 public:
  explicit FsgdReader(std::string_view text) : table_(text, separator_of(text)) {
    for (TextLine& line : table_.rows) tidy(line.words, table_.separator());
    std::erase_if(table_.rows, [](const TextLine& line) { return line.words.empty(); });
    const auto first =
        std::ranges::find(table_.rows, first_keyword, [](const TextLine& line) { return lower_case(line.words[0]); });
    if (first == table_.rows.end() || first->words.size() < 2 || first->real(1) != 1)
      throw Error("not an FSGD file; begin it with the line GroupDescriptorFile 1");
    // Subjects come last, so that it does not matter where classes and variables are declared.
    for (const bool inputs : {false, true}) {
      for (const TextLine& line : table_.rows) {
        const std::string keyword = lower_case(line.words[0]);
        if ((keyword == "input") == inputs) inputs ? add_subject(line) : declare(keyword, line);
      }
    }
    if (group.subjects.empty()) throw Error("it has no Input line");
  }

  GroupDescriptor group;

 private:
  static const std::string& name_in(const TextLine& line, size_t index = 1) {
    if (index >= line.words.size() || line.words[index].empty())
      throw Error("line {}: {} lacks a name in column {}", line.number, line.words[0], index + 1);
    return line.words[index];
  }

  void declare(const std::string& keyword, const TextLine& line) {
    if (keyword == "class") {
      add_class(line);
    } else if (keyword == "variables" || keyword == "variable") {
      add_variables(line);
    } else if (keyword == "contrast" || keyword == "fcontrast") {
      add_contrast(line, keyword == "fcontrast");
    } else if (keyword == "dods" || keyword == "doss") {
      group.slopes = keyword == "dods" ? Slopes::different : Slopes::same;
    } else if (keyword == "demeanflag" || keyword == "rescaleflag") {
      (keyword == "demeanflag" ? group.subtracts_means : group.divides_by_deviations) = line.real(1) != 0;
    } else if (keyword == "variablefromaseg") {
      group.stored_variables.push_back({"stats/aseg.stats", name_in(line), 5, 4});
    } else if (keyword == "variablefromfile") {
      group.stored_variables.push_back({name_in(line), name_in(line, 2), line.integer(3), line.integer(4)});
    } else if (is_one_of(keyword, "title measurementname defaultvariable tessellation registrationsubject")) {
      group.descriptions.push_back(join(line.words, " "));
    } else if (!is_one_of(
                   keyword,
                   "groupdescriptorfile plotfile designmatfile residualfwhm logy creator subjects_dir synthseed")) {
      group.notices.push_back(format("line {} is skipped, as '{:.40}' is no keyword", line.number, line.words[0]));
    }
    if (group.classes.size() > most_names || group.variables.size() + group.stored_variables.size() > most_names ||
        group.contrasts.size() > most_names)
      throw Error("line {}: there may be at most {} classes, variables or contrasts", line.number, most_names);
  }

  static bool is_one_of(const std::string& keyword, std::string_view keywords) {
    return std::ranges::count(split(keywords), keyword) > 0;
  }

  void add_class(const TextLine& line) {
    if (std::ranges::count(group.classes, name_in(line), &GroupDescriptor::Class::name) > 0)
      throw Error("line {}: class {} is declared twice", line.number, line.words[1]);
    group.classes.push_back({line.words[1], {line.words.begin() + 2, line.words.end()}, line.number});
  }

  void add_variables(const TextLine& line) {
    if (group.variables_line != 0)
      throw Error("line {}: line {} names the variables already; put them all there", line.number,
                  group.variables_line);
    group.variables_line = line.number;
    for (size_t index = 1; index < std::min(line.words.size(), most_names + 2); ++index) {
      const std::string& name = name_in(line, index);
      if (std::ranges::count(group.variables, name) > 0)
        throw Error("line {}: variable {} is named twice", line.number, name);
      group.variables.push_back(name);
      if (is_one_of(lower_case(name), "sex gender"))
        group.notices.push_back(
            format("line {}: {} is treated as a number; it is usually better as classes", line.number, name));
    }
  }

  void add_contrast(const TextLine& line, bool stacked) {
    Contrast contrast{name_in(line), {}, {}};
    Matrix& weights = contrast.weights;
    if (line.words.size() < 3) throw Error("line {}: contrast {} is empty", line.number, contrast.name);
    for (size_t index = 2; index < line.words.size(); ++index) {
      if (!stacked) {
        weights.values.push_back(table_.number(line, index));
        continue;
      }
      const auto part = std::ranges::find(group.contrasts, line.words[index], &Contrast::name);
      if (part == group.contrasts.end() || part->weights.rows > 1)
        throw Error("line {}: no Contrast line above it is named {}", line.number, line.words[index]);
      if (weights.rows > 0 && weights.values.size() != weights.rows * part->weights.values.size())
        throw Error("line {}: its contrasts differ in length", line.number);
      if (std::cmp_greater_equal(weights.rows++, most_names)) throw Error("line {}: it has too many rows", line.number);
      weights.values.insert(weights.values.end(), part->weights.values.begin(), part->weights.values.end());
    }
    weights.rows = std::max(weights.rows, 1);
    weights.columns = static_cast<int>(weights.values.size()) / weights.rows;
    if (std::cmp_greater(weights.columns, most_names * (most_names + 1)))
      throw Error("line {}: it has more weights than any design has columns", line.number);
    group.contrasts.push_back(std::move(contrast));
    group.contrast_lines.push_back(line.number);
  }

  void add_subject(const TextLine& line) {
    if (group.subjects.size() == most_subjects)
      throw Error("line {}: there may be at most {} subjects", line.number, most_subjects);
    const auto found = std::ranges::find(group.classes, name_in(line, 2), &GroupDescriptor::Class::name);
    if (found == group.classes.end())
      throw Error("line {}: no Class line declares '{:.40}'; check its spelling, accents and letter case", line.number,
                  line.words[2]);
    const size_t given = line.words.size() - 3;
    if (given != group.variables.size()) {
      throw Error("line {}: {} has {} values for {} variables; {}", line.number, name_in(line), given,
                  group.variables.size(),
                  given < group.variables.size() ? "a value is missing" : "check for blanks or commas inside a number");
    }
    GroupDescriptor::Subject subject{
        name_in(line), static_cast<size_t>(found - group.classes.begin()), {}, line.number};
    for (size_t k = 0; k < given; ++k) subject.values.push_back(table_.number(line, 3 + k, group.variables[k]));
    group.subjects.push_back(std::move(subject));
  }

  TextRows table_;
};

/// Names from a spreadsheet's cells may hold blanks, which FreeSurfer's reader would split.
std::string as_word(const std::string& name) { return join(split(name), "_"); }

}  // namespace

GroupDescriptor decode_fsgd(std::string_view text) {
  // Examples copied from a web page have no-break spaces.
  return FsgdReader(replace_all(text, "\xC2\xA0", " ")).group;
}

std::string encode_fsgd(const GroupDescriptor& group) {
  std::string text = "GroupDescriptorFile 1\n";
  for (const std::string& line : group.descriptions) text += join(split(line), " ") + "\n";
  text += format("DeMeanFlag {:d}\nReScaleFlag {:d}\n", group.subtracts_means, group.divides_by_deviations);
  for (const auto& entry : group.classes) text += format("Class {} {}\n", as_word(entry.name), join(entry.style, " "));
  for (size_t k = 0; k < group.variables.size(); ++k)
    text += format("{} {}{}", k == 0 ? "Variables" : "", as_word(group.variables[k]),
                   k + 1 == group.variables.size() ? "\n" : "");
  for (const auto& subject : group.subjects) {
    text += format("Input {} {}", as_word(subject.name), as_word(group.classes[subject.class_index].name));
    for (const double value : subject.values) text += format(" {}", value);
    text += "\n";
  }
  return text;
}

}  // namespace gyrus
