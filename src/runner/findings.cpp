#include "runner/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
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

std::vector<const Outcome*> in_turns(const Run& run) {
  std::map<std::string, std::size_t> counts;
  std::multimap<std::size_t, const Outcome*> by_turn;
  for (const Outcome& outcome : run.outcomes) {
    if (baseline_verdict(outcome) != BaselineVerdict::NewFailure) continue;
    by_turn.emplace(counts[manner_of(outcome.result)]++, &outcome);
  }
  std::vector<const Outcome*> ordered;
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

bool is_muted(const std::string& title, const Triage& limits) {
  return std::ranges::any_of(
      limits.muted, [&](const std::string& one) { return glob_matches(one + "*", title); });
}

// Several crews shrink one failure each. Which are shrunk does not depend on their number.
class Queue {
 public:
  struct Entry {
    const Outcome* failure = nullptr;
    std::optional<Shrunk> shrunk;
    std::string obstacle;
  };

  Queue(const std::vector<const Outcome*>& failures, const Triage& limits)
      : limits_(limits), left_(limits.most_shrunk) {
    for (const Outcome* failure : failures) entries_.push_back({failure});
  }

  std::vector<Entry> shrink_all(RunOptions options) && {
    const std::size_t most = options.in_process ? 1 : options.device.threads;
    const std::size_t crews = std::min({most, left_, entries_.size()});
    if (crews > 0) run_crews(std::move(options), crews);
    return std::move(entries_);
  }

 private:
  Entry* take() {
    const std::lock_guard lock(mutex_);
    if (interrupted() || left_ == 0 || next_ == entries_.size()) return nullptr;
    --left_;
    return &entries_[next_++];
  }

  void run_crews(RunOptions options, std::size_t crews) try {
    options.device.threads /= static_cast<unsigned>(crews);
    const std::vector<caps::Configuration> advertised = Worker(options).advertised();
    const auto run_one = [&] { work(Crew(options, advertised)); };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < crews) others.push_back(std::async(std::launch::async, run_one));
    run_one();
    for (std::future<void>& other : others) other.get();
  } catch (const worker::Stopped&) {  // NOLINT(bugprone-empty-catch): the rest stay as they are.
  }

  void work(Crew crew) {
    while (Entry* entry = take()) {
      try {
        entry->shrunk =
            shrink(crew, *entry->failure, std::chrono::duration<double>(limits_.seconds_for_each));
      } catch (const Unavailable& obstacle) {
        entry->obstacle = obstacle.what();
      }
      const std::lock_guard lock(mutex_);
      if (entry->shrunk && is_muted(full_title(*entry->shrunk), limits_)) ++left_;
    }
  }

  const Triage& limits_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
  std::size_t next_ = 0;
  std::size_t left_;
};

}  // namespace

std::string full_title(const Shrunk& shrunk) {
  return fmt::format("{} [{}]", title_of(shrunk), shrunk.remnant.types);
}

Findings triage(const Run& run, const Triage& limits,
                const std::function<void(const std::string&)>& note) {
  Findings findings;
  std::vector<const Outcome*> failures = in_turns(run);
  // What is muted by its manner alone need not be shrunk.
  findings.muted = std::erase_if(failures, [&](const Outcome* failure) {
    return is_muted(manner_of(failure->result) + ": ", limits);
  });
  const InterruptScope interrupts;
  for (auto& [failure, shrunk, obstacle] : Queue(failures, limits).shrink_all(run.header.options)) {
    if (!obstacle.empty())
      note(fmt::format("{} was not shrunk: {}", failure->result.name, obstacle));
    if (!shrunk) {
      findings.not_shrunk.push_back(failure->result.name);
    } else if (is_muted(full_title(*shrunk), limits)) {
      ++findings.muted;
    } else {
      add(findings.groups, {failure->result.name, std::move(*shrunk)});
    }
  }
  std::ranges::sort(findings.groups, [](const FindingGroup& a, const FindingGroup& b) {
    return std::tie(b.failures, a.title) < std::tie(a.failures, b.title);
  });
  return findings;
}

}  // namespace tilecheck::runner
