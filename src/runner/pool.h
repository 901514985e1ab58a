#pragma once

#include <cstddef>
#include <functional>

#include "runner/selection.h"
#include "runner/worker.h"

namespace tilecheck::runner {

enum class Next : std::uint8_t { Continue, Stop };

// They are called one at a time. An exception from one stops the workers and comes out of run_pool.
struct PoolEvents {
  std::function<void(std::size_t position)> starting;
  std::function<Next(std::size_t position, Outcome outcome)> finished;
  std::function<void()> tick;
};

// Runs the cases on as many workers as the thread budget allows. Cases that share their shaders go
// to one worker. After Stop or an interrupt, the cases that are under way get no outcome.
void run_pool(const Catalogue& catalogue, const Positions& positions, const RunOptions& options,
              const PoolEvents& events);

}  // namespace tilecheck::runner
