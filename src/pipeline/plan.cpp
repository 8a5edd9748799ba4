#include "pipeline/plan.h"

#include <algorithm>

#include "io/path.h"

namespace gyrus {
namespace {

std::string for_hemisphere(const std::string& pattern, const std::string& hemisphere) {
  std::string word = replace_all(pattern, "?h", hemisphere);
  for (size_t bar = word.find('|'); bar != std::string::npos; bar = word.find('|')) {
    const size_t open = word.rfind('{', bar);
    const size_t close = word.find('}', bar);
    word.replace(open, close - open + 1,
                 hemisphere == "lh" ? word.substr(open + 1, bar - open - 1) : word.substr(bar + 1, close - bar - 1));
  }
  return word;
}

Step make_step(const Stage& stage, const std::string& folder, const std::string& hemisphere) {
  Step step{stage.flag, replace_all(stage.title, " ?h", ""), hemisphere, stage.part};
  step.always_runs = stage.part == Stage::closing;
  const auto words_of = [&](const std::string& text) { return split(for_hemisphere(text, hemisphere)); };
  const auto in_folder = [&](const std::string& path) { return folder + "/" + path; };
  for (const std::string& word : words_of(stage.line)) {
    const std::string rest = word.substr(1);
    if (word[0] == '<' || word[0] == '>') {
      step.words.push_back((word[0] == '<' ? step.reads : step.writes).emplace_back(in_folder(rest)));
    } else {
      step.words.push_back(word[0] == '@' ? data_file(rest) : replace_all(word, "{subject}", file_name_of(folder)));
    }
  }
  for (const std::string& path : words_of(stage.also_reads)) step.reads.push_back(in_folder(path));
  for (const std::string& path : words_of(stage.also_writes)) step.writes.push_back(in_folder(path));
  for (const std::string& path : words_of(stage.may_read)) step.may_read.push_back(in_folder(path));
  return step;
}

}  // namespace

bool share_a_path(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

const Command& command_of(const Step& step) {
  static const Command copy{.name = "cp",
                            .syntax = {.positionals = "FROM TO"},
                            .run =
                                [](const Arguments& paths, const Context& context) {
                                  context.files.write(paths.positional(1), *context.files.read(paths.positional(0)));
                                },
                            .computes = false};
  if (step.words[0] == copy.name) return copy;
  const auto found = std::ranges::find(tool_commands(), step.words[0], &Command::name);
  if (found == tool_commands().end()) throw std::logic_error("the stage table names no command in " + step.words[0]);
  return *found;
}

Arguments arguments_of(const Step& step) {
  return {full_syntax(command_of(step)), {step.words.begin() + 1, step.words.end()}};
}

std::string command_line_of(const Step& step, bool on_cuda) {
  std::vector<std::string> words = step.words;
  const Command& command = command_of(step);
  if (on_cuda && command.computes) words[0] += "_cuda";
  if (!command.has_own_name) words.insert(words.begin(), "gyrus");
  return shell_line(words);
}

Stages all_stages(const StageChoices& choices) {
  Stages stages;
  for (const Stages& part : {preprocessing_stages(choices), subcortical_stages(choices), white_stages(choices),
                             spherical_stages(), pial_stages(choices), ribbon_stages(), statistics_stages(choices),
                             qcache_stages(choices.qcache), closing_stages()}) {
    stages.insert(stages.end(), part.begin(), part.end());
  }
  return stages;
}

std::vector<Step> make_steps(const Stages& stages, const std::string& subject_folder,
                             const std::vector<std::string>& hemispheres) {
  std::vector<Step> steps;
  for (const Stage& stage : stages) {
    const bool per_hemisphere =
        (stage.title + stage.line + stage.also_reads + stage.also_writes).find("?h") != std::string::npos;
    for (const std::string& hemisphere : per_hemisphere ? hemispheres : std::vector<std::string>{""})
      steps.push_back(make_step(stage, subject_folder, hemisphere));
  }
  return steps;
}

std::vector<std::vector<int>> prerequisites_of(const std::vector<Step>& steps) {
  std::vector<std::vector<int>> prerequisites(steps.size());
  for (int later = 0; later < std::ssize(steps); ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const Step& a = steps[earlier];
      const Step& b = steps[later];
      if (share_a_path(a.writes, b.reads) || share_a_path(a.writes, b.writes) || share_a_path(a.reads, b.writes))
        prerequisites[later].push_back(earlier);
    }
  }
  return prerequisites;
}

}  // namespace gyrus
