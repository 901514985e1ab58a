#include "runner/interrupt.h"

#include <atomic>
#include <csignal>
#include <cstdio>

namespace tilecheck::runner {
namespace {

std::atomic<int> caught = 0;
static_assert(decltype(caught)::is_always_lock_free, "a signal handler sets it");

void handle_with(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
}

}  // namespace

InterruptScope::InterruptScope() {
  handle_with([](int signal) { caught = signal; });
}

InterruptScope::~InterruptScope() {
  handle_with(SIG_DFL);
}

bool interrupted() {
  return caught != 0;
}

void pass_on_interrupt() {
  if (!interrupted()) return;
  std::fflush(stdout);
  std::raise(caught);
}

}  // namespace tilecheck::runner
