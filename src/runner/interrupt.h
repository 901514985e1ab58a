#pragma once

namespace tilecheck::runner {

// While it lives, Ctrl-C and SIGTERM only ask the run to stop.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();
};

bool interrupted();

// Dies of the signal that was caught, if one was, so that a calling script stops too.
void pass_on_interrupt();

}  // namespace tilecheck::runner
