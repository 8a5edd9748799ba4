#include "compute/thread_pool.h"

#include <algorithm>

#include "gyrus/stopwatch.h"

namespace gyrus {
namespace {

/// Launches follow each other within microseconds, and waking a thread takes tens of them.
constexpr double spin_seconds = 200e-6;

template <class Condition>
bool spin_until(const Condition& holds) {
  const Stopwatch watch;
  for (int turn = 1; !holds(); ++turn) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
    if (turn % 64 == 0 && watch.seconds() > spin_seconds) return false;
  }
  return true;
}

}  // namespace

/// Until no piece is left or, with `news`, until another loop may need this thread more.
void ThreadPool::Loop::work(const std::atomic<unsigned>* news) {
  const unsigned seen = news != nullptr ? news->load() : 0;
  ++workers;
  int done = 0;
  for (int left = unclaimed; left > 0 && (done == 0 || news == nullptr || *news == seen);) {
    if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
    (*piece)(count - left);
    ++done;
    left = unclaimed;
  }
  --workers;
  if (done > 0 && unfinished.fetch_sub(done) == done) unfinished.notify_all();
}

ThreadPool::ThreadPool(int threads) : threads_(threads) {
  for (int rank = 1; rank < threads; ++rank) helpers_.emplace_back([this, rank] { help(rank); });
}

ThreadPool::~ThreadPool() {
  ending_ = true;
  set_callers(0);
}

void ThreadPool::announce() {
  ++news_;
  news_.notify_all();
}

void ThreadPool::set_callers(int count) {
  callers_ = count;
  callers_.notify_all();
  announce();
}

ThreadPool::Loop* ThreadPool::loop_with_fewest_workers() {
  Loop* best = nullptr;
  for (Loop& loop : loops_) {
    if (loop.unclaimed > 0 && (best == nullptr || loop.workers < best->workers)) best = &loop;
  }
  return best;
}

void ThreadPool::help(int rank) {
  for (unsigned seen = news_; !ending_; seen = news_) {
    if (const int callers = callers_; rank + callers > threads_) {
      callers_.wait(callers);
    } else if (Loop* loop = loop_with_fewest_workers()) {
      loop->work(&news_);
    } else if (!spin_until([&] { return news_ != seen; })) {
      news_.wait(seen);
    }
  }
}

void ThreadPool::run(int count, const std::function<void(int)>& piece) {
  const bool shared = count > 1 && std::max(callers_.load(), 1) < threads_;
  Loop* loop =
      shared ? std::ranges::find_if(loops_, [](Loop& each) { return !each.in_use && !each.in_use.exchange(true); })
             : loops_.end();
  if (loop == loops_.end()) {
    for (int number = 0; number < count; ++number) piece(number);
    return;
  }
  loop->piece = &piece;
  loop->count = count;
  loop->unfinished = count;
  loop->unclaimed = count;
  announce();
  loop->work(nullptr);
  spin_until([&] { return loop->unfinished == 0; });
  for (int left = loop->unfinished; left != 0; left = loop->unfinished) loop->unfinished.wait(left);
  loop->in_use = false;
}

}  // namespace gyrus
