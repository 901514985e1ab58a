#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <span>
#include <thread>

#include "runner/worker.h"

namespace tilecheck::runner {

// Workers that take one task each, side by side: as many as the options have threads. A worker's
// process starts with its first task.
class Crew {
 public:
  Crew(const RunOptions& options, std::span<const caps::Configuration> advertised);

  std::size_t size() const { return helpers_.size() + 1; }
  // It is on the thread that made the crew.
  Worker& first() { return first_; }

  // Calls the task for each index below `count`, which is from 1 to size(). When all have ended,
  // throws what the first to fail threw.
  void each(std::size_t count, const std::function<void(Worker&, std::size_t)>& task);

 private:
  // A worker must stay on one thread.
  class Helper {
   public:
    Helper(const RunOptions& options, std::span<const caps::Configuration> advertised);
    std::future<void> start(std::function<void(Worker&)> task);

   private:
    std::packaged_task<void(Worker&)> next_task(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any has_task_;
    std::packaged_task<void(Worker&)> task_;
    std::jthread thread_;
  };

  Worker first_;
  std::deque<Helper> helpers_;
};

}  // namespace tilecheck::runner
