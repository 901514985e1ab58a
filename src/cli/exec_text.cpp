#include <fmt/core.h>

#include "cli/exec_report.h"
#include "report/text.h"

namespace tilecheck::cli {
namespace {

using check::Severity;

// An unrolled loop with no debug information can make hundreds that say the same.
constexpr std::size_t kShownOfEachKind = 10;

std::string counted(std::size_t count, Severity severity) {
  return report::counted(count, name(severity));
}

class TextReport final : public ExecReport {
 public:
  void add_notes(std::span<const std::string> notes) override {
    for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
  }

  void add_result(const pipeline::Result& result,
                  const std::optional<oracle::Mismatch>& mismatch) override {
    ++(mismatch ? failed_ : passed_);
    if (!mismatch) {
      fmt::print("pass {}\n", result.label);
    } else if (mismatch->wrong == 0) {
      fmt::print("FAIL {} ({}): {}\n", result.label, result.origin, mismatch->rule);
    } else {
      print_differences(result, *mismatch);
    }
  }

  void add_findings(std::span<const check::Finding> findings, const FileNames& files) override {
    checked_ = true;
    errors_ += count_of(findings, Severity::Error);
    warnings_ += count_of(findings, Severity::Warning);
    for (const check::Finding& finding : findings) {
      if (++seen_[{finding.kind, finding.severity}] > kShownOfEachKind) {
        ++hidden_;
      } else {
        fmt::print("{}\n", describe(finding, files.of(finding.party)));
      }
    }
  }

  void finish() override {
    if (checked_) fmt::print("--check found {}\n", tally());
    if (passed_ + failed_ != 0) fmt::print("{} passed, {} failed\n", passed_, failed_);
  }

 private:
  static void print_differences(const pipeline::Result& result, const oracle::Mismatch& mismatch) {
    fmt::print("FAIL {} ({}): {} of {} elements of {} break {}\n", result.label, result.origin,
               mismatch.wrong, mismatch.total, mismatch.buffer, mismatch.rule);
    for (const oracle::Difference& difference : mismatch.first) {
      fmt::print("  {}: expected {}, got {}\n", difference.place, difference.expected,
                 difference.actual);
    }
    if (mismatch.wrong > mismatch.first.size()) {
      fmt::print("  and {} more\n", mismatch.wrong - mismatch.first.size());
    }
  }

  std::string tally() const {
    if (errors_ + warnings_ == 0) return "nothing";
    std::string text = errors_ == 0 ? "" : counted(errors_, Severity::Error);
    if (warnings_ != 0)
      text += (text.empty() ? "" : " and ") + counted(warnings_, Severity::Warning);
    if (hidden_ != 0) text += fmt::format("; --json also gives the {} that are not shown", hidden_);
    return text;
  }

  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
  bool checked_ = false;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
  std::size_t hidden_ = 0;
  std::map<std::pair<check::Kind, Severity>, std::size_t> seen_;
};

}  // namespace

std::unique_ptr<ExecReport> text_report() {
  return std::make_unique<TextReport>();
}

}  // namespace tilecheck::cli
