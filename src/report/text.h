#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/run.h"

// Results in words. Nothing here is printable yet: whoever prints it makes it so.
namespace tilecheck::report {

enum class Length : std::uint8_t { Short, Whole };

// "1 case", "2 cases"
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "");
std::string joined(std::span<const std::string> words, std::string_view separator);
std::vector<std::string> lines_of(const std::string& text);
// Whatever a driver's text holds, it then cannot pose as a line of ours.
std::string unwrapped(std::string text);

// "cpu: description (driver), with the fault x"
std::string describe_device(const runner::Header& header);
// "12 cases at the quick level, shard 1/2, seed 1"
std::string describe_scope(const runner::Run& run);
// Those two, as the first lines of a run.
std::string introduce(const runner::Run& run);

// Set for a run that must not be taken for a conformance result.
std::optional<std::string> caveat(const runner::Header& header);
// A sentence for each thing that is missing from the run.
std::vector<std::string> incompleteness(const runner::Run& run);
// Set for a run that skipped so much that it must not look like a success.
std::optional<std::string> nothing_tested(const runner::Run& run);

// "the baseline expects fail" or "a known failure", with the cause that the baseline gives.
std::optional<std::string> baseline_note(const runner::Outcome& outcome);
// "failed at 4, 8; passed at 16"; empty if no launch failed.
std::string failed_wave_sizes(const cases::Result& result);

// Indented lines. `actual` and `expected` say whose values those are: "found", "on vulkan".
std::vector<std::string> describe_figures(const oracle::Figures& figures, std::string_view actual,
                                          std::string_view expected);
// The first wrong elements, the inputs of the very first, the figures and the rule: indented lines.
std::string explain_mismatch(const oracle::Mismatch& mismatch, Length length);

// The status, the name and the reason, as one line with its end.
std::string headline(const runner::Outcome& outcome);
// All else that is known about a failure: indented lines.
std::string explain_failure(const runner::Outcome& outcome, std::string_view program,
                            const runner::RunOptions& options, Length length);

}  // namespace tilecheck::report
