#include "runner/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "runner/interrupt.h"
#include "runner/selection.h"
#include "support/error.h"

namespace tilecheck::runner {
namespace {

constexpr std::size_t kKeptOfAGroup = 3;

// A message says more than what is left of the kernel does.
std::string title_of(const Shrunk& shrunk) {
  std::string manner = manner_of(shrunk.outcome.result);
  const bool has_message =
      shrunk.outcome.result.status == cases::Status::Fail && manner.find(':') != std::string::npos;
  return has_message ? manner : manner + ": " + shrunk.remnant.operations;
}

std::vector<const cases::Result*> in_turns(const Run& run) {
  std::map<std::string, std::size_t> counts;
  std::multimap<std::size_t, const cases::Result*> by_turn;
  for (const Outcome& outcome : run.outcomes) {
    if (baseline_verdict(outcome) != BaselineVerdict::NewFailure) continue;
    by_turn.emplace(counts[manner_of(outcome.result)]++, &outcome.result);
  }
  std::vector<const cases::Result*> ordered;
  ordered.reserve(by_turn.size());
  for (const auto& [turn, failure] : by_turn) ordered.push_back(failure);
  return ordered;
}

void add(std::vector<FindingGroup>& groups, Finding finding) {
  const std::string title = title_of(finding.shrunk);
  auto group = std::ranges::find(groups, title, &FindingGroup::title);
  if (group == groups.end()) group = groups.insert(group, {title});
  ++group->failures;
  std::vector<Finding>& kept = group->smallest;
  const auto larger =
      std::ranges::upper_bound(kept, finding.shrunk.remnant.statements, {},
                               [](const Finding& one) { return one.shrunk.remnant.statements; });
  kept.insert(larger, std::move(finding));
  if (kept.size() > kKeptOfAGroup) kept.pop_back();
}

}  // namespace

std::string full_title(const Shrunk& shrunk) {
  return fmt::format("{} [{}]", title_of(shrunk), shrunk.remnant.types);
}

Findings triage(const Run& run, const Triage& limits,
                const std::function<void(const std::string&)>& note) {
  Findings findings;
  const std::vector<const cases::Result*> failures = in_turns(run);
  if (failures.empty()) return findings;
  const auto is_muted = [&](const std::string& title) {
    return std::ranges::any_of(
        limits.muted, [&](const std::string& one) { return glob_matches(one + "*", title); });
  };
  const InterruptScope interrupts;
  Worker worker(run.header.options);
  worker.use_catalogue(worker.advertised());
  unsigned tried = 0;
  for (const cases::Result* failure : failures) {
    // What is muted by its manner alone need not be shrunk.
    if (is_muted(manner_of(*failure) + ": ")) {
      ++findings.muted;
      continue;
    }
    findings.not_shrunk.push_back(failure->name);
    if (tried == limits.most_shrunk || interrupted()) continue;
    ++tried;
    try {
      Shrunk shrunk =
          shrink(worker, *failure, std::chrono::duration<double>(limits.seconds_for_each));
      findings.not_shrunk.pop_back();
      if (is_muted(full_title(shrunk))) {
        ++findings.muted;
        --tried;
      } else {
        add(findings.groups, {failure->name, std::move(shrunk)});
      }
    } catch (const worker::Stopped&) {  // NOLINT(bugprone-empty-catch): the rest stay as they are.
    } catch (const Unavailable& obstacle) {
      note(fmt::format("{} was not shrunk: {}", failure->name, obstacle.what()));
    }
  }
  std::ranges::sort(findings.groups, [](const FindingGroup& a, const FindingGroup& b) {
    return std::tie(b.failures, a.title) < std::tie(a.failures, b.title);
  });
  return findings;
}

}  // namespace tilecheck::runner
