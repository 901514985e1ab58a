#include "report/junit.h"

#include <fmt/core.h>

#include "report/text.h"
#include "support/printable.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::BaselineVerdict;
using runner::Outcome;
using runner::Run;

// printable() has dealt with every character that XML cannot hold.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += letter;
    }
  }
  return result;
}

struct Counts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", tests,
                       failures, errors, skipped, seconds);
  }
};

struct TestCase {
  enum class Verdict : std::uint8_t { Passed, Failure, Error, Skipped };

  std::string name;
  double seconds = 0;
  Verdict verdict = Verdict::Passed;
  std::string message;
  const Outcome* explained = nullptr;

  void count_in(Counts& counts) const {
    ++counts.tests;
    counts.failures += verdict == Verdict::Failure ? 1 : 0;
    counts.errors += verdict == Verdict::Error ? 1 : 0;
    counts.skipped += verdict == Verdict::Skipped ? 1 : 0;
    counts.seconds += seconds;
  }

  std::string element(const Run& run) const {
    const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                          name.substr(0, name.find('.')), name, seconds);
    if (verdict == Verdict::Passed) return start + "/>\n";
    const char* const tag = verdict == Verdict::Failure ? "failure"
                            : verdict == Verdict::Error ? "error"
                                                        : "skipped";
    const std::string explanation =
        explained != nullptr
            ? explain_failure(*explained, "tilecheck", run.header.options, Length::Short)
            : "";
    return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start, tag,
                       escaped(message), escaped(explanation));
  }
};

using Verdict = TestCase::Verdict;

TestCase test_case_of(const Outcome& outcome) {
  const cases::Result& result = outcome.result;
  TestCase test{.name = result.name, .seconds = outcome.seconds, .message = result.reason};
  if (const auto note = baseline_note(outcome)) {
    test.message = result.reason.empty() ? *note : fmt::format("{} ({})", result.reason, *note);
  }
  const BaselineVerdict verdict = runner::baseline_verdict(outcome);
  if (verdict == BaselineVerdict::NewFailure) {
    test.verdict = result.status == Status::Fail ? Verdict::Failure : Verdict::Error;
    test.explained = &outcome;
  } else if (runner::fails_the_run(verdict)) {
    test.verdict = Verdict::Failure;
  } else if (result.status != Status::Pass) {
    test.verdict = Verdict::Skipped;
  }
  return test;
}

std::string properties_of(const Run& run) {
  const runner::Header& header = run.header;
  const auto property = [](std::string_view name, std::string_view value) {
    return fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, escaped(value));
  };
  return "    <properties>\n" + property("device", describe_device(header)) +
         property("command", header.command) + property("tool_version", header.tool_version) +
         property("conformance_result", caveat(header) ? "false" : "true") + "    </properties>\n";
}

template <typename Visit>
void for_each_test_case(const Run& run, const Visit& visit) {
  for (const Outcome& outcome : run.outcomes) visit(test_case_of(outcome));
  // Otherwise a run that lost its failing shard would look green.
  if (const std::vector<std::string> lines = incompleteness(run); !lines.empty()) {
    visit({.name = "run.complete", .verdict = Verdict::Error, .message = joined(lines, " ")});
  }
  if (const auto reason = nothing_tested(run)) {
    visit({.name = "run.tested", .verdict = Verdict::Error, .message = *reason});
  }
}

Counts counts_of(std::span<const Run> runs) {
  Counts counts;
  for (const Run& run : runs) {
    for_each_test_case(run, [&](const TestCase& test) { test.count_in(counts); });
  }
  return counts;
}

}  // namespace

void write_junit(std::span<const Run> runs, OutputFile& file) {
  file.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  file.write(fmt::format("<testsuites name=\"tilecheck\" {}>\n", counts_of(runs).attributes()));
  for (const Run& run : runs) {
    file.write(fmt::format("  <testsuite name=\"{}\" {} timestamp=\"{}\">\n{}",
                           escaped(fmt::format("{} ({})", run.header.device.name, run.name)),
                           counts_of({&run, 1}).attributes(), escaped(run.header.started),
                           properties_of(run)));
    for_each_test_case(run, [&](const TestCase& test) { file.write(test.element(run)); });
    file.write("  </testsuite>\n");
  }
  file.write("</testsuites>\n");
}

}  // namespace tilecheck::report
