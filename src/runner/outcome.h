#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cases/framework/case.h"
#include "cases/framework/result.h"

namespace tilecheck::runner {

// What the name of a case is made of.
inline constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789_.";

// A case's result, with what the run knows about it. It is one line of results.jsonl.
struct Outcome {
  cases::Result result;  // Without `exercised`, which `advertised` stands for.
  std::vector<cases::Parameter> parameters;
  std::string purpose;  // Of a failure.
  std::string output;   // Of a failure: the last that the driver printed.
  double seconds = 0;
  std::vector<std::uint32_t> advertised;  // Those it executed, as places in Run::advertised.
  std::optional<cases::Status> expected;  // If a baseline lists the case.
  std::string cause;                      // What the baseline's comment says about it.
  program::ShaderStage shader_stage = program::ShaderStage::Compute;  // It is not stored.
};

// Crashes and time-outs are failures too.
constexpr bool is_failure(cases::Status status) {
  return status != cases::Status::Pass && status != cases::Status::Skip;
}

// "pass", "fail", "skip", "crash", "timeout".
std::string_view name(cases::Status status);
std::optional<cases::Status> parse_status(std::string_view text);

// What an outcome means against the baseline.
enum class BaselineVerdict : std::uint8_t {
  Fine,
  KnownFailure,
  NewFailure,  // Or one that has changed, such as a wrong result that became a crash.
  UnexpectedPass,
  UnexpectedSkip,
};

BaselineVerdict baseline_verdict(const Outcome& outcome);

constexpr bool fails_the_run(BaselineVerdict verdict) {
  return verdict != BaselineVerdict::Fine && verdict != BaselineVerdict::KnownFailure;
}

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t known_failures = 0;
  std::size_t unexpected = 0;  // Those that fail the run.

  void add(const Outcome& outcome);
  std::size_t total() const { return passed + failed + skipped; }
};

Tally tally(std::span<const Outcome> outcomes);

// "3 passed, 1 failed, 0 skipped"
std::string describe(const Tally& tally);

}  // namespace tilecheck::runner
