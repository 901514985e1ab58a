#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "runner/run.h"

namespace tilecheck::report {

// Prints a run as it goes: results to standard output, notes and progress to standard error.
class Console final : public runner::Listener {
 public:
  // `program` is how the user would start tilecheck again.
  explicit Console(std::string program);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  void note(const std::string& text) override;
  void begin(const runner::Run& run) override;
  void result(const runner::Outcome& outcome) override;
  void running() override;
  void tick() override;
  void end(const runner::Run& run);

 private:
  using Clock = std::chrono::steady_clock;

  void print(const std::string& text);
  void erase_bar();
  std::string progress(Clock::time_point now) const;

  std::string program_;
  runner::RunOptions options_;
  std::size_t case_count_ = 0;
  bool lists_every_case_ = false;
  runner::Tally tally_;
  std::size_t failures_explained_ = 0;

  bool draws_bar_ = false;
  std::size_t bar_length_ = 0;  // Of what is on the screen.
  std::size_t done_at_start_ = 0;
  Clock::time_point start_;
  Clock::time_point last_progress_;
};

}  // namespace tilecheck::report
