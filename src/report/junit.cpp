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
  std::string explanation;

  void count_in(Counts& counts) const {
    ++counts.tests;
    counts.failures += verdict == Verdict::Failure ? 1 : 0;
    counts.errors += verdict == Verdict::Error ? 1 : 0;
    counts.skipped += verdict == Verdict::Skipped ? 1 : 0;
    counts.seconds += seconds;
  }

  std::string element() const {
    const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                          name.substr(0, name.find('.')), name, seconds);
    if (verdict == Verdict::Passed) return start + "/>\n";
    const char* const tag = verdict == Verdict::Failure ? "failure"
                            : verdict == Verdict::Error ? "error"
                                                        : "skipped";
    return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start, tag,
                       escaped(message), escaped(explanation));
  }
};

using Verdict = TestCase::Verdict;

TestCase test_case_of(const Outcome& outcome, const Run& run) {
  const cases::Result& result = outcome.result;
  TestCase test{.name = result.name, .seconds = outcome.seconds, .message = result.reason};
  if (const auto note = baseline_note(outcome)) {
    test.message = result.reason.empty() ? *note : fmt::format("{} ({})", result.reason, *note);
  }
  const BaselineVerdict verdict = runner::baseline_verdict(outcome);
  if (verdict == BaselineVerdict::NewFailure) {
    test.verdict = result.status == Status::Fail ? Verdict::Failure : Verdict::Error;
    test.explanation = explain_failure(outcome, "tilecheck", run.header.options);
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

std::string suite_of(const Run& run, Counts& overall) {
  Counts counts;
  std::string elements;
  const auto add = [&](const TestCase& test) {
    test.count_in(counts);
    test.count_in(overall);
    elements += test.element();
  };
  for (const Outcome& outcome : run.outcomes) add(test_case_of(outcome, run));
  // Otherwise a run that lost its failing shard would look green.
  if (const std::vector<std::string> lines = incompleteness(run); !lines.empty()) {
    add({.name = "run.complete", .verdict = Verdict::Error, .message = joined(lines, " ")});
  }
  return fmt::format("  <testsuite name=\"{}\" {} timestamp=\"{}\">\n{}{}  </testsuite>\n",
                     escaped(fmt::format("{} ({})", run.header.device.name, run.name)),
                     counts.attributes(), escaped(run.header.started), properties_of(run),
                     elements);
}

}  // namespace

std::string write_junit(std::span<const Run> runs) {
  Counts overall;
  std::string suites;
  for (const Run& run : runs) suites += suite_of(run, overall);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tilecheck\" {}>\n{}"
      "</testsuites>\n",
      overall.attributes(), suites);
}

}  // namespace tilecheck::report
