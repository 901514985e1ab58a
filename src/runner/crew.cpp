#include "runner/crew.h"

#include <utility>
#include <vector>

namespace tilecheck::runner {
namespace {

RunOptions on_one_thread(RunOptions options) {
  options.device.threads = 1;
  return options;
}

}  // namespace

Crew::Helper::Helper(const RunOptions& options, std::span<const caps::Configuration> advertised)
    : thread_([this, options, listed = std::vector(advertised.begin(), advertised.end())](
                  const std::stop_token& stop) {
        Worker worker(options);
        worker.use_catalogue(listed);
        for (auto task = next_task(stop); task.valid(); task = next_task(stop)) task(worker);
      }) {}

std::packaged_task<void(Worker&)> Crew::Helper::next_task(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  has_task_.wait(lock, stop, [&] { return task_.valid(); });
  return std::move(task_);
}

std::future<void> Crew::Helper::start(std::function<void(Worker&)> task) {
  const std::lock_guard lock(mutex_);
  task_ = std::packaged_task<void(Worker&)>(std::move(task));
  has_task_.notify_one();
  return task_.get_future();
}

Crew::Crew(const RunOptions& options, std::span<const caps::Configuration> advertised)
    : first_(on_one_thread(options)) {
  first_.use_catalogue(advertised);
  while (!options.in_process && size() < options.device.threads) {
    helpers_.emplace_back(on_one_thread(options), advertised);
  }
}

void Crew::each(std::size_t count, const std::function<void(Worker&, std::size_t)>& task) {
  std::packaged_task<void()> own([&] { task(first_, 0); });
  std::vector<std::future<void>> ends;
  ends.push_back(own.get_future());
  for (std::size_t i = 1; i < count; ++i) {
    ends.push_back(helpers_[i - 1].start([&task, i](Worker& worker) { task(worker, i); }));
  }
  own();
  for (const std::future<void>& end : ends) end.wait();
  for (std::future<void>& end : ends) end.get();
}

}  // namespace tilecheck::runner
