#include "setup/samples.h"

#include <unistd.h>

#include <deque>
#include <filesystem>
#include <future>

#include "io/path.h"

namespace gyrus::setup {
namespace {

namespace fs = std::filesystem;

constexpr int seconds_for_a_sample = 120;

bool uses_cmake(const std::string& folder) {
  return contains(FileTree().read(folder + "/CMakeLists.txt"), "add_executable");
}

bool is_sample(const std::string& folder) {
  return uses_cmake(folder) ||
         (fs::exists(folder + "/Makefile") && !FileTree().find(folder, {"*.cu", "*.cpp", "*.c"}).empty());
}

/// Relative to `top`.
Paths find_samples(const std::string& top) {
  if (is_sample(top)) return {"."};
  Paths found;
  for (auto entry = fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    const bool is_shared = lower_case(entry->path().filename().string()) == "common";
    if (!is_shared && entry->is_directory() && is_sample(entry->path()))
      found.push_back(entry->path().lexically_relative(top));
    if (is_shared || entry.depth() > 3 || (!found.empty() && entry->path().string().ends_with("/" + found.back())))
      entry.disable_recursion_pending();
  }
  std::ranges::sort(found);
  return found;
}

/// The copies are the user's to change, though the originals are often read-only.
void copy_missing(const fs::path& from, const fs::path& to) {
  make_folders(to);
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path copy = to / entry.path().filename();
    // A CMake cache knows its own path, and would not work in the copy.
    if (entry.path().filename() == ".git" || fs::exists(entry.path() / "CMakeCache.txt")) continue;
    if (entry.is_directory()) {
      copy_missing(entry, copy);
    } else if (entry.is_regular_file() && !fs::exists(copy)) {
      const fs::path partial = copy.string() + ".part";
      fs::remove(partial);
      fs::copy_file(entry, partial);
      fs::permissions(partial, fs::perms::owner_write, fs::perm_options::add);
      fs::rename(partial, copy);
    }
  }
}

ProcessResult build(const std::string& sample, const Builder& builder) {
  const std::string architecture = std::to_string(
      builder.architecture() != 0 ? builder.architecture() : builder.toolkit().oldest_card.architecture());
  if (!uses_cmake(sample)) {
    // -B, since what is there may have come from another toolkit.
    Paths words{"make", "-B", "-C", sample, "CUDA_PATH=" + builder.toolkit().root, "SMS=" + architecture};
    if (!builder.host_compiler().empty()) words.push_back("HOST_COMPILER=" + builder.host_compiler());
    return builder.run(words);
  }
  const std::string folder = sample + "/build-" + builder.toolkit().version.text();
  const ProcessResult configured =
      builder.run({"cmake", "-S", sample, "-B", folder, "-DCMAKE_CUDA_ARCHITECTURES=" + architecture});
  return configured.status != 0 ? configured : builder.run({"cmake", "--build", folder});
}

/// The one with the sample's name, or else any. Empty if the build left it out, as it does when a library is missing.
std::string built_program(const std::string& sample, const Builder& builder) {
  const std::string folder = uses_cmake(sample) ? sample + "/build-" + builder.toolkit().version.text() : sample;
  const FileTree tree;
  std::string found;
  for (const std::string& path : tree.find(folder, {"*"})) {
    const bool is_program =
        !contains(file_name_of(path), ".") && access(path.c_str(), X_OK) == 0 && tree.read(path).starts_with("\177ELF");
    if (is_program && (found.empty() || file_name_of(path) == file_name_of(sample))) found = path;
  }
  return found;
}

void report(const std::string& name, const std::string& sample, const ProcessResult& built, const Builder& builder,
            const std::string& why_not_run, Outcomes& outcomes) {
  const std::string program = built.status == 0 ? built_program(sample, builder) : "";
  ProcessResult ran;
  if (!program.empty() && why_not_run.empty()) {
    // Samples look for their data from the folder that they are started in.
    ran = builder.run({"sh", "-c", R"(cd "$1" && exec timeout "$2" "$3")", "sh", sample,
                       std::to_string(seconds_for_a_sample), program});
  }
  const Files files;
  files.write(sample + "/verify.log", built.output + ran.output);
  files.flush();

  using enum Outcome;
  constexpr int waived = 2, timed_out = 124;
  if (built.status != 0) return outcomes.add(failed, name, "does not build: " + telling_line(built));
  if (program.empty()) return outcomes.add(not_tried, name, "its build made no program");
  if (!why_not_run.empty()) return outcomes.add(not_tried, name, "builds, but " + why_not_run);
  if (ran.status == waived) return outcomes.add(not_tried, name, "waived itself: " + telling_line(ran));
  if (ran.status == timed_out) return outcomes.add(failed, name, format("stopped after {} s", seconds_for_a_sample));
  outcomes.add(ran.status == 0 ? passed : failed, name, ran.status == 0 ? "" : telling_line(ran));
}

}  // namespace

Samples copy_samples(const std::string& source, const std::string& destination) {
  if (!fs::is_directory(source))
    throw Error("{}: there is no such folder; give one that holds NVIDIA's samples", source);
  const fs::path from = real_path(source);
  const Paths names = find_samples(from);
  if (names.empty())
    throw Error("{}: it holds no sample; give a folder with a Makefile or CMakeLists.txt and sources in or below it",
                source);
  if (lies_in(real_path(destination), from))
    throw Error("{}: it lies among the samples; give --copy-to another folder", destination);

  // The samples include ../../../Common/helper_cuda.h, or in old releases ../../common/inc/helper_cuda.h.
  fs::path top = from;
  const auto has_helpers = [](const fs::path& folder) {
    return !FileTree().find(folder, {"Common/helper_cuda.h", "common/inc"}).empty();
  };
  while (top.has_relative_path() && !has_helpers(top)) top = top.parent_path();
  if (!has_helpers(top)) top = from;
  const fs::path copied_top = fs::path(real_path(destination)) / top.filename();
  if (copied_top == top) throw Error("{}: the samples already lie here; give --copy-to another folder", destination);
  Samples samples{real_path(copied_top / from.lexically_relative(top))};
  copy_missing(from, samples.folder);
  for (const char* shared : {"Common", "common", "cmake"}) {
    if (fs::is_directory(top / shared)) copy_missing(top / shared, copied_top / shared);
  }
  for (const std::string& name : names)
    samples.paths.push_back(name == "." ? samples.folder : samples.folder + "/" + name);
  return samples;
}

void try_samples(const Samples& samples, const Builder& builder, int jobs, const std::string& why_not_run,
                 Outcomes& outcomes) {
  std::deque<std::future<ProcessResult>> builds;
  auto next = samples.paths.begin();
  for (const std::string& sample : samples.paths) {
    for (; next != samples.paths.end() && std::ssize(builds) < jobs; ++next)
      builds.push_back(std::async(std::launch::async, build, *next, std::cref(builder)));
    const std::string name = sample == samples.folder ? file_name_of(sample) : sample.substr(samples.folder.size() + 1);
    report(name, sample, builds.front().get(), builder, why_not_run, outcomes);
    builds.pop_front();
  }
}

}  // namespace gyrus::setup
