#include "io/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"

namespace gyrus {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> all = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const std::string& setting) { return setting.starts_with(name); }))
      all.emplace_back(text);
  }
  return all;
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(descriptor, piece.data(), piece.size()))) > 0;)
    text.append(piece.data(), count);
  return text;
}

}  // namespace

std::optional<ProcessResult> run_process(const std::vector<std::string>& words,
                                         const std::vector<std::string>& settings) {
  std::vector<std::string> arguments = words;
  std::vector<std::string> environment = environment_with(settings);
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&actions, pipe[1], stream);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, arguments.at(0).c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                    pointers_to(environment).data()) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(pipe[1]);
  std::string output = read_to_end(pipe[0]);
  close(pipe[0]);
  int status = 0;
  if (!started || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return {};
  return ProcessResult{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), std::move(output)};
}

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "gyrus-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw Error("{}: cannot make this folder: {}; set TMPDIR to another", path_,
                std::generic_category().message(errno));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gyrus
