#include "report/comparison.h"

#include <fmt/core.h>

#include <array>
#include <span>
#include <unordered_map>

#include "report/text.h"
#include "support/ids.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::is_failure;
using runner::Outcome;

std::optional<ChangeKind> kind_of(const Change& change) {
  const Status now = change.after->result.status;
  if (change.before == nullptr) {
    return is_failure(now) ? std::optional(ChangeKind::Regression) : std::nullopt;
  }
  const Status then = change.before->result.status;
  if (then == now) return std::nullopt;
  if (is_failure(now) && !is_failure(then)) return ChangeKind::Regression;
  if (then == Status::Pass) return ChangeKind::PassToSkip;
  return now == Status::Pass && is_failure(then) ? ChangeKind::Fix : ChangeKind::Other;
}

std::string describe(const Change& change) {
  if (change.after == nullptr) return change.name() + ": pass -> absent";
  const cases::Result& now = change.after->result;
  return unwrapped(
      fmt::format("{}: {} -> {}{}{}", now.name,
                  change.before != nullptr ? runner::name(change.before->result.status) : "absent",
                  runner::name(now.status), now.reason.empty() ? "" : ": ", now.reason));
}

}  // namespace

std::string_view title(ChangeKind kind) {
  constexpr std::array kTitles = {"Regressions", "Passes that became skips", "Passes that vanished",
                                  "Fixes", "Other changes"};
  return kTitles.at(index_of(kind));
}

RunComparison compare(const runner::Run& before, const runner::Run& after) {
  std::unordered_map<std::string_view, const Outcome*> earlier;
  for (const Outcome& outcome : before.outcomes) earlier.emplace(outcome.result.name, &outcome);
  RunComparison comparison{.only_before = earlier.size()};
  for (const Outcome& outcome : after.outcomes) {
    const auto found = earlier.extract(outcome.result.name);
    const Change change{found ? found.mapped() : nullptr, &outcome};
    change.before != nullptr ? --comparison.only_before : ++comparison.only_after;
    if (const auto kind = kind_of(change)) comparison.changes[*kind].push_back(change);
  }
  for (const Outcome& outcome : before.outcomes) {
    if (outcome.result.status != Status::Pass || !earlier.contains(outcome.result.name)) continue;
    comparison.changes[ChangeKind::VanishedPass].push_back({&outcome, nullptr});
  }
  return comparison;
}

std::string describe(const RunComparison& comparison, Length length) {
  std::string text;
  std::map<ChangeKind, std::size_t> counts;
  for (const auto& [kind, changes] : comparison.changes) {
    counts[kind] = changes.size();
    text += fmt::format("{} ({}):\n", title(kind), changes.size());
    const bool is_cut = kind == ChangeKind::VanishedPass && length == Length::Short &&
                        changes.size() > kEntriesShown;
    for (const Change& change : std::span(changes).first(is_cut ? kEntriesShown : changes.size())) {
      text += fmt::format("  {}\n", describe(change));
    }
    if (is_cut) {
      text += fmt::format("  and {} more, which --verbose lists\n", changes.size() - kEntriesShown);
    }
  }
  for (const auto& [run, count] :
       {std::pair{"earlier", comparison.only_before}, {"later", comparison.only_after}}) {
    if (count > 0) text += fmt::format("Only in the {} run: {}.\n", run, counted(count, "case"));
  }
  text += fmt::format(
      "{}, {}, {}", counted(counts[ChangeKind::Regression], "regression"),
      counted(counts[ChangeKind::Fix], "fix", "fixes"),
      counted(counts[ChangeKind::PassToSkip], "pass became a skip", "passes became skips"));
  if (const std::size_t vanished = counts[ChangeKind::VanishedPass]; vanished > 0) {
    text += ", " + counted(vanished, "pass vanished", "passes vanished");
  }
  return text + '\n';
}

}  // namespace tilecheck::report
