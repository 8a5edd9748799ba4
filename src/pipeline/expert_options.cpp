#include "pipeline/expert_options.h"

#include "io/text_lines.h"

namespace gyrus {
namespace {

bool is_named(const Step& step, const std::string& name) {
  // FreeSurfer's names for the three uses of one command.
  static const std::map<std::string, std::string> flags{
      {"placewhitepreaparc", "white-preaparc"}, {"placewhitesurf", "white"}, {"placet1pialsurf", "pial"}};
  const auto placing = flags.find(name);
  if (placing == flags.end()) return step.words[0] != "cp" && lower_case(step.words[0]) == name;
  return step.flag == placing->second && share_a_path(step.words, {"--white", "--pial"});
}

}  // namespace

void add_expert_options(std::string_view text, std::vector<Step>& steps) {
  for (const TextLine& line : text_lines(text)) {
    bool used = false;
    for (Step& step : steps) {
      if (!is_named(step, lower_case(line.words[0]))) continue;
      used = true;
      step.words.insert(step.words.end(), line.words.begin() + 1, line.words.end());
      about(format("line {}: {}", line.number, step.words[0]), [&] { arguments_of(step); });
    }
    if (!used) throw Error("line {}: no stage runs {}; remove the line", line.number, line.words[0]);
  }
}

}  // namespace gyrus
