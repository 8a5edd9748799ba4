// One program serves every name, through links: `mri_convert ...` and `gyrus mri_convert ...` are the same.
#include <unistd.h>

#include <cstdio>

#include "cli/help.h"
#include "cli/standalone.h"
#include "front/all_commands.h"
#include "io/path.h"

namespace gyrus {
namespace {

/// Every name, twins included, for the build to make links from.
std::string link_list() {
  std::string text;
  for (const Command& command : all_commands()) {
    if (!command.has_own_name) continue;
    text += command.name + "\n";
    if (command.computes) text += format("{}{}\n", command.name, twin_suffix);
  }
  return text;
}

/// Replaces this process by the program that has the CUDA back end, if there is one.
void hand_over_to_cuda(const std::string& name, std::vector<std::string> words) {
  const std::string program = folder_of(program_path()) + "/gyrus_cuda";
  words.insert(words.begin(), name);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(program.c_str(), pointers.data());
}

/// With `linked`, the name is that of a link, which `gyrus link` points at gyrus_cuda to choose the twin.
int run(const std::string& name, const std::vector<std::string>& words, bool linked) {
  const bool twin = name.ends_with(twin_suffix);
  const std::string plain_name = twin ? name.substr(0, name.size() - twin_suffix.size()) : name;
  const Command* command = find_command(plain_name);
  if (command == nullptr || (twin && !command->computes)) {
    std::fputs(format("gyrus: there is no command {}; gyrus --help lists them\n", name).c_str(), stderr);
    return 1;
  }
  const auto has = [&](const char* word) { return std::ranges::find(words, word) != words.end(); };
  const bool on_cuda = twin || (linked && command->computes && has_cuda_back_end()) ||
                       (plain_name == "recon-all" && (has("-use-cuda") || has("-use-gpu"))) ||
                       (plain_name == "mri_synthstrip" && (has("-g") || has("--gpu")));
  const bool looks_for_gpus = plain_name == "cudadetect" || plain_name == "bids" || plain_name == "doctor";
  if ((on_cuda || looks_for_gpus) && !has_cuda_back_end()) hand_over_to_cuda(name, words);
  return run_standalone(*command, on_cuda, words);
}

int run_front_door(const std::vector<std::string>& words) {
  const std::string first = words.empty() ? "--help" : words[0];
  std::string text;
  if (first == "--help" || first == "-help") {
    text = overview();
  } else if (first == "--version" || first == "-all-info" || first == "--all-info") {
    text = format("gyrus {}\n", version());
  } else if (first == "reference") {
    text = reference_page(all_commands());
  } else if (first == "--links") {
    text = link_list();
  } else {
    return run(first, {words.begin() + 1, words.end()}, false);
  }
  std::fputs(text.c_str(), stdout);
  return 0;
}

}  // namespace
}  // namespace gyrus

int main(int count, char** values) {
  const std::string name = gyrus::file_name_of(values[0]);
  const std::vector<std::string> words(values + 1, values + count);
  return name == "gyrus" || name == "gyrus_cuda" ? gyrus::run_front_door(words) : gyrus::run(name, words, true);
}
