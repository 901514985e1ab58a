#include "report/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "report/text.h"
#include "support/printable.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::Standing;
using namespace std::chrono_literals;

// A run of no more cases than this gets a line for each.
constexpr std::size_t kFewCases = 200;
constexpr std::size_t kFailuresExplained = 100;
constexpr std::size_t kSkipReasonsShown = 15;
constexpr std::size_t kBarCells = 20;
constexpr auto kPlainProgressPeriod = 10s;

std::string_view label(const runner::Outcome& outcome) {
  if (runner::standing(outcome) == Standing::KnownFailure) return "known";
  switch (outcome.result.status) {
    case Status::Fail: return "FAIL";
    case Status::Crash: return "CRASH";
    case Status::Timeout: return "TIMEOUT";
    default: return runner::name(outcome.result.status);
  }
}

std::string headline(const runner::Outcome& outcome) {
  const cases::Result& result = outcome.result;
  std::string text = fmt::format("{} {}", label(outcome), result.name);
  if (!result.reason.empty()) text += ": " + result.reason;
  if (result.status == Status::Pass && !result.emulated.empty()) {
    text += fmt::format(" (emulated: {})", joined(result.emulated, ", "));
  }
  if (const auto unexpected = surprise(outcome)) text += fmt::format(" ({})", *unexpected);
  // Whatever a driver's text holds, it cannot pose as a line of ours.
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text + '\n';
}

std::string list_skips(const runner::Run& run) {
  const std::vector<NamedGroup> groups = skips_by_reason(run);
  if (groups.empty()) return "";
  std::string text = "Skipped:\n";
  for (const auto& [reason, cases] :
       std::span(groups).first(std::min(kSkipReasonsShown, groups.size()))) {
    text += fmt::format("  {}: {}\n",
                        cases.size() == 1 ? cases.front() : counted(cases.size(), "case"), reason);
  }
  if (groups.size() > kSkipReasonsShown) {
    text += fmt::format("  and {}, which --out DIR records\n",
                        counted(groups.size() - kSkipReasonsShown, "more reason"));
  }
  return text;
}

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

void Console::begin(const runner::Header& header) {
  header_ = header;
  const runner::RunOptions& options = header.options;
  lists_every_case_ = header.case_count <= kFewCases || options.device.verbose;
  draws_bar_ = isatty(STDERR_FILENO) != 0 && !options.device.verbose;
  const runner::Shard shard = options.selection.shard;
  print(fmt::format("Device {}\n{} at the {} level{}, seed {}\n\n", describe_device(header),
                    counted(header.case_count, "case"), runner::name(options.selection.level),
                    shard.count > 1 ? fmt::format(", shard {}/{}", shard.index, shard.count) : "",
                    options.cases.seed));
}

void Console::result(const runner::Outcome& outcome) {
  tally_.add(outcome);
  const Standing standing = runner::standing(outcome);
  if (!lists_every_case_ && !runner::fails_the_run(standing)) return;
  std::string text = headline(outcome);
  if (standing == Standing::NewFailure) {
    if (lists_every_case_ || failures_explained_ < kFailuresExplained) {
      text += explain_failure(outcome, program_, header_.options) + '\n';
    } else if (failures_explained_ == kFailuresExplained) {
      text.insert(0, "Further failures get one line each; --out DIR records all about them.\n");
    }
    ++failures_explained_;
  }
  print(text);
}

void Console::running() {
  done_at_start_ = tally_.total();
  start_ = last_line_ = Clock::now();
}

std::string Console::progress(Clock::time_point now) const {
  std::string text =
      fmt::format("{}/{}, {} failed", tally_.total(), header_.case_count, tally_.failed);
  const auto done = static_cast<double>(tally_.total() - done_at_start_);
  if (done == 0) return text;
  const auto to_do = static_cast<double>(header_.case_count - tally_.total());
  const auto left =
      std::chrono::ceil<std::chrono::seconds>((now - start_) * (to_do / done)).count();
  return text + fmt::format(", {}:{:02} left", left / 60, left % 60);
}

void Console::tick() {
  const Clock::time_point now = Clock::now();
  if (draws_bar_) {
    const std::size_t filled =
        kBarCells * tally_.total() / std::max<std::size_t>(header_.case_count, 1);
    const std::string bar =
        fmt::format("[{:{}}] {}", std::string(filled, '='), kBarCells, progress(now));
    bar_length_ = std::max(bar_length_, bar.size());
    fmt::print(stderr, "\r{:{}}", bar, bar_length_);
  } else if (now - last_line_ >= kPlainProgressPeriod) {
    last_line_ = now;
    fmt::print(stderr, "{}\n", progress(now));
  }
}

void Console::end(const runner::Run& run) {
  print((lists_every_case_ ? "\n" : list_skips(run)) + summarise(run));
}

}  // namespace tilecheck::report
