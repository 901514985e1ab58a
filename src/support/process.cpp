#include "support/process.h"

#include "support/child.h"

namespace tilecheck {

ProcessOutput run_process(const std::vector<std::string>& command,
                          std::optional<std::chrono::milliseconds> timeout) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Child child(command);
  child.close_channel();
  ChildOutput output;
  std::optional<ProcessEnd> end;
  while (!end) {
    end = child.read(output);
    const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
    if (!end && timeout && spent > *timeout) end = {.kind = ProcessEnd::Kind::TimedOut};
  }
  return {.end = *end, .out = std::move(output.out), .err = std::move(output.err)};
}

}  // namespace tilecheck
