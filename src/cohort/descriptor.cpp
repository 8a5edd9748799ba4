#include "cohort/descriptor.h"

#include <algorithm>
#include <map>
#include <set>

#include "io/text_table.h"

namespace gyrus {
namespace {

bool is_missing(const std::string& cell) {
  const std::string word = lower_case(cell);
  return word.empty() || word == "n/a" || word == "na" || word == "nan";
}

/// An FSGD's words are split at blanks, and `#` starts a comment.
std::string one_word(const std::string& text) { return join(split(text, " \t\r\n#,;\""), "_"); }

struct Person {
  std::string subject;
  const TextLine* row;
};

class Describer {
 public:
  Describer(std::string_view text, const std::vector<Session>& sessions) : table_(text), id_(column("participant_id")) {
    std::map<std::string, const TextLine*> rows;
    for (const TextLine& row : table_.rows) {
      const std::string& id = row.words[id_];
      if (!rows.emplace(lower_case(id).starts_with("sub-") ? id.substr(4) : id, &row).second)
        throw Error("line {} repeats the participant {}", row.number, id);
    }
    for (const Session& session : sessions) {
      const auto row = rows.find(session.participant.substr(4));
      if (row == rows.end()) {
        notes_.push_back(format("{} has no row", session.participant));
      } else if (one_word(session.subject()) != session.subject()) {
        notes_.push_back(format("the name '{}' cannot stand in an FSGD", session.subject()));
      } else {
        people_.push_back({session.subject(), row->second});
      }
    }
  }

  Descriptor describe(const ModelColumns& columns) {
    for (const std::string& name : columns.factors) factors_.push_back(column(name));
    for (const std::string& name : columns.covariates) covariates_.push_back(column(name));
    if (factors_.empty() && covariates_.empty()) choose_columns();
    std::set<std::string> classes;
    std::string inputs;
    for (const Person& person : people_) {
      if (!is_complete(person)) continue;
      inputs += format("Input {} {}", person.subject, *classes.insert(class_of(person)).first);
      for (const size_t index : covariates_) inputs += format(" {}", table_.number(*person.row, index));
      inputs += "\n";
    }
    if (inputs.empty()) throw Error("no finished participant has a complete row in it");
    std::string text = "GroupDescriptorFile 1\nTitle participants\n";
    for (const std::string& name : classes) text += format("Class {}\n", name);
    if (!covariates_.empty()) text += "Variables";
    for (const size_t index : covariates_) text += " " + one_word(table_.names[index]);
    return {text + (covariates_.empty() ? "" : "\n") + inputs, notes_};
  }

 private:
  size_t column(const std::string& name) const {
    if (const auto index = table_.find_column(name)) return *index;
    throw Error("it has no column {}, only {}", name, join(table_.names, ", "));
  }

  void choose_columns() {
    for (size_t index = 0; index < table_.width(); ++index) {
      if (index == id_) continue;
      std::multiset<std::string> cells;
      for (const Person& person : people_) {
        if (!is_missing(person.row->words[index])) cells.insert(lower_case(person.row->words[index]));
      }
      const size_t levels = std::set(cells.begin(), cells.end()).size();
      const size_t numbers = std::ranges::count_if(
          cells, [](const std::string& cell) { return parse_number(replace_all(cell, ",", ".")).has_value(); });
      const auto skip = [&](const char* why) {
        notes_.push_back(format("the column {} {}", table_.names[index], why));
      };
      if (2 * cells.size() <= people_.size()) {
        skip("is mostly empty");
      } else if (levels == 1) {
        skip("is the same for all");
      } else if (2 * numbers > cells.size()) {
        covariates_.push_back(index);
      } else if (levels > std::max<size_t>(2, cells.size() / 2)) {
        skip("has too many different words to make classes");
      } else {
        factors_.push_back(index);
      }
    }
  }

  bool is_complete(const Person& person) {
    for (const auto* list : {&factors_, &covariates_}) {
      const auto gap = std::ranges::find_if(*list, [&](size_t index) { return is_missing(person.row->words[index]); });
      if (gap == list->end()) continue;
      notes_.push_back(format("{} has no {}", person.subject, table_.names[*gap]));
      return false;
    }
    return true;
  }

  /// Levels that differ only in letter case are one, spelled as where it first stands.
  std::string class_of(const Person& person) {
    std::vector<std::string> levels;
    for (const size_t index : factors_) {
      const std::string level = one_word(person.row->words[index]);
      levels.push_back(spellings_.emplace(std::pair{index, lower_case(level)}, level).first->second);
    }
    return levels.empty() ? "all" : join(levels, "-");
  }

  TextTable table_;
  size_t id_;
  std::vector<Person> people_;
  std::vector<size_t> factors_, covariates_;
  std::map<std::pair<size_t, std::string>, std::string> spellings_;
  std::vector<std::string> notes_;
};

}  // namespace

Descriptor describe_group(std::string_view participants_table, const std::vector<Session>& sessions,
                          const ModelColumns& columns) {
  return Describer(participants_table, sessions).describe(columns);
}

}  // namespace gyrus
