#include "pipeline/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace gyrus {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const std::vector<std::vector<int>>& prerequisites)
      : prerequisites_(prerequisites),
        states_(prerequisites.size(), State::waiting),
        chain_after_(prerequisites.size()) {
    for (size_t task = prerequisites.size(); task-- > 0;) {
      for (const int before : prerequisites[task])
        chain_after_[before] = std::max(chain_after_[before], chain_after_[task] + 1);
    }
  }

  void work(const std::function<void(int)>& run) {
    std::unique_lock lock(mutex_);
    while (!failure_ && std::ranges::count(states_, State::waiting) > 0) {
      const int task = best_ready_task();
      if (task < 0) {
        changed_.wait(lock);
        continue;
      }
      states_[task] = State::running;
      lock.unlock();
      std::exception_ptr failure;
      try {
        run(task);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      states_[task] = State::done;
      if (!failure_) failure_ = failure;
      changed_.notify_all();
    }
  }

  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  enum class State : char { waiting, running, done };

  int best_ready_task() const {
    int best = -1;
    for (int task = 0; task < std::ssize(states_); ++task) {
      const bool ready = states_[task] == State::waiting && std::ranges::all_of(prerequisites_[task], [&](int before) {
                           return states_[before] == State::done;
                         });
      if (ready && (best < 0 || chain_after_[task] > chain_after_[best])) best = task;
    }
    return best;
  }

  const std::vector<std::vector<int>>& prerequisites_;
  std::vector<State> states_;
  std::vector<int> chain_after_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_dependency_order(const std::vector<std::vector<int>>& prerequisites, int lanes,
                             const std::function<void(int)>& task) {
  Scheduler scheduler(prerequisites);
  std::vector<std::jthread> threads;
  for (int lane = 1; lane < lanes; ++lane) threads.emplace_back([&] { scheduler.work(task); });
  scheduler.work(task);
  threads.clear();
  scheduler.throw_any_failure();
}

}  // namespace gyrus
