#include "pipeline/runner.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "cli/progress.h"
#include "pipeline/markers.h"
#include "pipeline/scheduler.h"

namespace gyrus {
namespace {

class Runner {
 public:
  Runner(const std::vector<Step>& steps, const Context& context, Journal& journal, RunLog& log, bool redo)
      : steps_(steps), context_(context), journal_(journal), log_(log), redo_(redo) {
    for (const Step& step : steps) results_.insert(step.writes.begin(), step.writes.end());
  }

  void run(int index) {
    const Step& step = steps_[index];
    const std::string recipe = journal_.recipe_of(step);
    if (!redo_ && !step.always_runs && journal_.is_up_to_date(step, recipe)) {
      const std::scoped_lock lock(mutex_);
      ++ended_;
      ++up_to_date_;
      return;
    }
    const std::string line = command_line_of(step, context_.on_cuda);
    const double started = begin(step, line);
    std::string output;
    try {
      const Range range(context_.device(), step.words[0]);
      command_of(step).run(arguments_of(step), context_for(step, recipe, output));
      context_.device().synchronize();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      if (failed_line_.empty()) failed_line_ = line;
      const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
      throw Error("{}: {}", step.words[0],
                  no_memory ? "out of memory; ask for more, or stop other jobs" : error.what());
    }
    const std::scoped_lock lock(mutex_);
    ++ended_;
    context_.device().set_concurrent_tasks(--running_);
    log_.stage_ended(step, line, output, started);
  }

  size_t up_to_date() const { return up_to_date_; }
  const std::string& failed_line() const { return failed_line_; }
  void clear_progress() const { bar_.clear(); }

 private:
  double begin(const Step& step, const std::string& line) {
    const std::scoped_lock lock(mutex_);
    context_.device().set_concurrent_tasks(++running_);
    const std::string status = log_.stage_started(step, line);
    if (!bar_.visible()) context_.print("{}", status);
    bar_.show(ended_, steps_.size(), step.full_title());
    return log_.seconds();
  }

  Context context_for(const Step& step, const std::string& recipe, std::string& output) {
    Context context = context_;
    context.files = context_.files.observed_by([this, &step, &recipe](const std::string& path, const Bytes* written) {
      const std::string listed = listed_name(step, path, written != nullptr);
      if (written != nullptr) journal_.note(listed, *written, recipe);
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

  /// The row's name for a file, which differs if a folder is a link. One that it fails to list would race with the
  /// stage that makes it.
  std::string listed_name(const Step& step, const std::string& path, bool writes) const {
    const auto found = std::ranges::find(step.writes, path, absolute_path);
    if (found != step.writes.end()) return *found;
    if (writes || (results_.contains(path) && std::ranges::count(step.reads, path) == 0))
      throw std::logic_error("its row of the stage table does not list " + path);
    return path;
  }

  const std::vector<Step>& steps_;
  const Context& context_;
  Journal& journal_;
  RunLog& log_;
  bool redo_;
  std::set<std::string> results_;
  ProgressBar bar_;
  std::mutex mutex_;
  size_t ended_ = 0, up_to_date_ = 0;
  int running_ = 0;
  std::string failed_line_;
};

}  // namespace

void run_steps(const std::vector<Step>& steps, const Context& context, Journal& journal, RunLog& log,
               const RunSettings& settings) {
  Runner runner(steps, context, journal, log, settings.redo);
  try {
    run_in_dependency_order(prerequisites_of(steps), settings.side_by_side ? context.device().useful_tasks() : 1,
                            [&](int index) { runner.run(index); });
    write_markers(steps, context.files, log.subject_folder(), settings.own_markers);
    context.files.flush();
  } catch (const std::exception& error) {
    runner.clear_progress();
    context.print("{}", log.failed(runner.failed_line(), error.what()));
    throw;
  }
  runner.clear_progress();
  if (runner.up_to_date() == 0) return;
  const std::string skipped =
      format("{} of {} steps were up to date; -force runs them again", runner.up_to_date(), steps.size());
  log.note(skipped);
  context.print("{}", skipped);
}

}  // namespace gyrus
