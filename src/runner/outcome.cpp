#include "runner/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/ids.h"

namespace tilecheck::runner {
namespace {

using cases::Status;

constexpr std::array<std::string_view, 5> kStatusNames = {"pass", "fail", "skip", "crash",
                                                          "timeout"};

}  // namespace

std::string_view name(Status status) {
  return kStatusNames[index_of(status)];
}

std::optional<Status> parse_status(std::string_view text) {
  const auto* const found = std::find(kStatusNames.begin(), kStatusNames.end(), text);
  if (found == kStatusNames.end()) return std::nullopt;
  return static_cast<Status>(found - kStatusNames.begin());
}

BaselineVerdict baseline_verdict(const Outcome& outcome) {
  const Status status = outcome.result.status;
  if (is_failure(status)) {
    return outcome.expected == status ? BaselineVerdict::KnownFailure : BaselineVerdict::NewFailure;
  }
  if (outcome.expected.value_or(status) == status || is_withheld(outcome.result.stage)) {
    return BaselineVerdict::Fine;
  }
  return status == Status::Pass ? BaselineVerdict::UnexpectedPass : BaselineVerdict::UnexpectedSkip;
}

void Tally::add(const Outcome& outcome) {
  const Status status = outcome.result.status;
  ++(is_failure(status) ? failed : status == Status::Pass ? passed : skipped);
  if (baseline_verdict(outcome) == BaselineVerdict::KnownFailure) ++known_failures;
  if (fails_the_run(baseline_verdict(outcome))) ++unexpected;
}

Tally tally(std::span<const Outcome> outcomes) {
  Tally counted;
  for (const Outcome& outcome : outcomes) counted.add(outcome);
  return counted;
}

std::string describe(const Tally& tally) {
  return fmt::format("{} passed, {} failed, {} skipped", tally.passed, tally.failed, tally.skipped);
}

}  // namespace tilecheck::runner
