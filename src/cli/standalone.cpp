#include "cli/standalone.h"

#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "cli/help.h"
#include "compute/profile.h"

namespace gyrus {
namespace {

void write_to(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

bool mentions(const std::vector<std::string>& words, const std::vector<std::string>& names) {
  return std::ranges::find_first_of(words, names) != words.end();
}

std::string resource_usage(const Stopwatch& watch) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return format("wall_seconds {:.3f}\nutimesec {:.3f}\nstimesec {:.3f}\nru_maxrss {}\n", watch.seconds(),
                seconds(usage.ru_utime), seconds(usage.ru_stime), usage.ru_maxrss);
}

std::unique_ptr<Device> start_device(const Command& command, bool on_cuda, int threads) {
  if (!on_cuda) return make_cpu_device(threads);
  try {
    return make_cuda_device();
  } catch (const std::exception& error) {
    throw Error("{}; run {} instead, which uses the CPU", error.what(), command.name);
  }
}

void report(Profile& profile, const std::string& trace_path, const Files& files) {
  profile.add(Profile::Kind::stage, "whole command", 0, 0);
  write_to(stderr, profile.report());
  files.write(trace_path, profile.trace());
  files.flush();
  write_to(stderr, format("\nPerfetto opens the trace in {}\n", trace_path));
}

/// Does not return: tearing down the GPU's context would take a tenth of a second to no purpose.
[[noreturn]] void run_and_exit(const Command& command, bool on_cuda, const Arguments& arguments, const Files& files) {
  const Stopwatch watch;
  Profile profile;
  const bool profiling = arguments.has("--profile") || arguments.has("--profile-trace");
  const int threads = arguments.integer_in("--threads", 0, 1, 4096);
  const std::shared_future<std::unique_ptr<Device>> device = std::async(std::launch::async, [&] {
    auto started = start_device(command, on_cuda, threads);
    return profiling ? make_profiling_device(std::move(started), profile) : std::move(started);
  });
  const char* subjects_folder = std::getenv("SUBJECTS_DIR");
  const Context context{[&]() -> Device& { return *device.get(); },
                        files,
                        [](const std::string& text) { write_to(stdout, text); },
                        [](const std::string& text) { write_to(stderr, text); },
                        subjects_folder != nullptr ? subjects_folder : "",
                        on_cuda};
  try {
    command.run(arguments, context);
  } catch (...) {
    device.get();  // a missing GPU is the first thing to mend
    throw;
  }
  context.device().synchronize();
  if (const auto path = arguments.text("-rusage")) files.write(*path, resource_usage(watch));
  files.flush();
  if (profiling) report(profile, arguments.text("--profile-trace").value_or(command.name + ".trace.json"), files);
  std::_Exit(0);
}

}  // namespace

int run_standalone(const Command& command, bool on_cuda, const std::vector<std::string>& words) {
  const std::string name = command.name + (on_cuda ? "_cuda" : "");
  // Past `ulimit -f` a write then fails, as on a full disk, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  const Files files;
  int status = 1;
  try {
    if (mentions(words, {"--version", "-version", "--all-info", "-all-info"})) {
      write_to(stdout, format("{} gyrus {}\n", name, version()));
      status = 0;
    } else if (mentions(words, {"--help", "-help"})) {
      write_to(stdout, help_text(command));
      status = 0;
    } else {
      run_and_exit(command, on_cuda, Arguments(full_syntax(command), words), files);
    }
  } catch (const ExitStatus& exit) {
    status = exit.status;
  } catch (const std::bad_alloc&) {
    write_to(stderr, name + ": out of memory; ask for more, or stop other jobs\n");
  } catch (const std::exception& error) {
    write_to(stderr, format("{}: {}\n", name, join(split(error.what(), "\r\n"), " ")));
  }
  return status;
}

}  // namespace gyrus
