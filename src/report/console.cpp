#include "report/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "report/summary.h"
#include "report/text.h"
#include "support/printable.h"

namespace tilecheck::report {
namespace {

using runner::BaselineVerdict;
using namespace std::chrono_literals;

// A run of no more cases than this gets a line for each.
constexpr std::size_t kFewCases = 200;
constexpr std::size_t kFailuresExplained = 100;
constexpr std::size_t kBarCells = 20;
constexpr auto kBarPeriod = 90ms;
constexpr auto kPlainProgressPeriod = 10s;

}  // namespace

Console::Console(std::string program) : program_(std::move(program)) {}

Console::~Console() {
  erase_bar();
}

void Console::erase_bar() {
  if (bar_length_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(bar_length_), "");
  bar_length_ = 0;
}

void Console::print(const std::string& text) {
  erase_bar();
  fmt::print("{}", printable(text));
  std::fflush(stdout);
}

void Console::note(const std::string& text) {
  erase_bar();
  fmt::print(stderr, "note: {}\n", printable(text));
}

void Console::begin(const runner::Run& run) {
  options_ = run.header.options;
  case_count_ = run.header.case_count;
  lists_every_case_ = case_count_ <= kFewCases || options_.device.verbose;
  draws_bar_ = isatty(STDERR_FILENO) != 0 && !options_.device.verbose;
  print(introduce(run));
}

void Console::result(const runner::Outcome& outcome) {
  tally_.add(outcome);
  const BaselineVerdict verdict = runner::baseline_verdict(outcome);
  if (!lists_every_case_ && !runner::fails_the_run(verdict)) return;
  std::string text = headline(outcome);
  if (verdict == BaselineVerdict::NewFailure) {
    if (lists_every_case_ || failures_explained_ < kFailuresExplained) {
      text += explain_failure(outcome, program_, options_, Length::Short) + '\n';
    } else if (failures_explained_ == kFailuresExplained) {
      text.insert(0, "Further failures get one line each. Run one by its name to see more.\n");
    }
    ++failures_explained_;
  }
  print(text);
}

void Console::running() {
  done_at_start_ = tally_.total();
  start_ = last_progress_ = Clock::now();
}

std::string Console::progress(Clock::time_point now) const {
  std::string text = fmt::format("{}/{}, {} failed", tally_.total(), case_count_, tally_.failed);
  const auto done = static_cast<double>(tally_.total() - done_at_start_);
  if (done == 0) return text;
  const auto to_do = static_cast<double>(case_count_ - tally_.total());
  const auto left =
      std::chrono::ceil<std::chrono::seconds>((now - start_) * (to_do / done)).count();
  return text + fmt::format(", {}:{:02} left", left / 60, left % 60);
}

void Console::tick() {
  const Clock::time_point now = Clock::now();
  if (now - last_progress_ < (draws_bar_ ? kBarPeriod : kPlainProgressPeriod)) return;
  last_progress_ = now;
  if (!draws_bar_) {
    fmt::print(stderr, "{}\n", progress(now));
    return;
  }
  const std::size_t filled = kBarCells * tally_.total() / std::max<std::size_t>(case_count_, 1);
  const std::string bar =
      fmt::format("[{:{}}] {}", std::string(filled, '='), kBarCells, progress(now));
  bar_length_ = std::max(bar_length_, bar.size());
  fmt::print(stderr, "\r{:{}}", bar, bar_length_);
}

void Console::end(const runner::Run& run) {
  print((lists_every_case_ ? "\n" : summarise_skips(run, Length::Short)) +
        summarise(run, Length::Short));
}

}  // namespace tilecheck::report
