#include "pipeline/runner.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "cli/progress.h"
#include "pipeline/markers.h"
#include "pipeline/scheduler.h"

namespace gyrus {
namespace {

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

class Runner {
 public:
  Runner(const std::vector<Step>& steps, const Context& context, RunLog& log)
      : steps_(steps), context_(context), log_(log) {
    for (const Step& step : steps) results_.insert(step.writes.begin(), step.writes.end());
  }

  void run(int index) {
    const Step& step = steps_[index];
    const std::string line = command_line_of(step, context_.on_cuda);
    const double started = begin(step);
    std::string output;
    try {
      const Command& command = command_of(step);
      const Range range(context_.device(), command.name);
      command.run(Arguments(full_syntax(command), {step.words.begin() + 1, step.words.end()}),
                  context_for(step, output));
      context_.device().synchronize();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      if (failed_line_.empty()) failed_line_ = line;
      throw Error("{}: {}", step.words[0], error.what());
    }
    const std::scoped_lock lock(mutex_);
    ++ended_;
    context_.device().set_concurrent_tasks(--running_);
    log_.stage_ended(step, line, output, started);
  }

  const std::string& failed_line() const { return failed_line_; }
  void clear_progress() const { bar_.clear(); }

 private:
  double begin(const Step& step) {
    const std::scoped_lock lock(mutex_);
    context_.device().set_concurrent_tasks(++running_);
    const std::string status = log_.stage_started(step);
    if (!bar_.visible()) context_.print("{}", status);
    bar_.show(ended_, steps_.size(), step.full_title());
    return log_.seconds();
  }

  Context context_for(const Step& step, std::string& output) {
    Context context = context_;
    context.files = context_.files.observed_by([this, &step](const std::string& path, const Bytes* written) {
      check_declared(step, path, written != nullptr);
    });
    context.write_output = [&output](const std::string& text) { output += text; };
    context.write_warning = [this, &output](const std::string& text) {
      output += text;
      const std::scoped_lock lock(mutex_);
      bar_.clear();
      context_.write_warning(text);
    };
    return context;
  }

  /// A file that a row fails to list would race with the stage that makes it.
  void check_declared(const Step& step, const std::string& path, bool writes) const {
    if (std::ranges::count(step.writes, path) > 0) return;
    if (writes || (results_.contains(path) && std::ranges::count(step.reads, path) == 0)) {
      throw std::logic_error("its row of the stage table does not list " + path);
    }
  }

  const std::vector<Step>& steps_;
  const Context& context_;
  RunLog& log_;
  std::set<std::string> results_;
  ProgressBar bar_;
  std::mutex mutex_;
  size_t ended_ = 0;
  int running_ = 0;
  std::string failed_line_;
};

}  // namespace

std::string command_line_of(const Step& step, bool on_cuda) {
  std::vector<std::string> words = step.words;
  if (on_cuda && command_of(step).computes) words[0] += "_cuda";
  return shell_line(words);
}

void run_steps(const std::vector<Step>& steps, const Context& context, RunLog& log) {
  Runner runner(steps, context, log);
  try {
    run_in_dependency_order(prerequisites_of(steps), context.device().useful_tasks(),
                            [&](int index) { runner.run(index); });
    write_markers(steps, context.files, log.subject_folder());
    context.files.flush();
  } catch (const std::exception& error) {
    runner.clear_progress();
    context.print("{}", log.failed(runner.failed_line(), error.what()));
    throw;
  }
  runner.clear_progress();
  context.print("{}", log.succeeded());
}

}  // namespace gyrus
