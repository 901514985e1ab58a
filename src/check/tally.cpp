#include "check/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "check/acceptance.h"
#include "check/variations.h"
#include "support/add_once.h"

namespace tilecheck::check {
namespace {

// Keeps the first of those that are the same, with the sizes of all.
std::vector<Finding> merged(std::vector<Finding> findings) {
  using Key =
      std::tuple<const job::Shader*, std::array<std::uint32_t, 2>, Kind, Severity, std::string>;
  std::map<Key, std::size_t> known;
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    const job::Shader* shader = finding.party.shader;
    // A layout conversion has no site.
    const Key key{shader, finding.sites, finding.kind, finding.severity,
                  shader != nullptr ? "" : finding.text};
    const auto [entry, is_new] = known.try_emplace(key, kept.size());
    if (is_new) {
      kept.push_back(std::move(finding));
      continue;
    }
    std::vector<std::uint32_t>& sizes = kept[entry->second].wave_sizes;
    for (const std::uint32_t size : finding.wave_sizes) add_once(sizes, size);
    std::ranges::sort(sizes);
  }
  return kept;
}

// "at wave sizes 4, 8 and 16"
std::string listed(const std::vector<std::uint32_t>& sizes) {
  std::string text = fmt::format("at wave size{} {}", sizes.size() == 1 ? "" : "s", sizes.front());
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    text += fmt::format("{} {}", i + 1 == sizes.size() ? " and" : ",", sizes[i]);
  }
  return text;
}

}  // namespace

void Tally::add(std::span<const Finding> findings, const std::string& condition) {
  for (const Finding& finding : findings) executed_.emplace_back(finding).when = condition;
}

void Tally::add_as_they_are(std::span<const Finding> findings) {
  settled_.insert(settled_.end(), findings.begin(), findings.end());
}

bool Tally::counts_as_error(const Finding& finding) const {
  if (finding.party.shader == nullptr) return true;
  const auto matters = [&](std::uint32_t size) {
    return is_common_wave_size(size) || size == rules_.chosen_size;
  };
  return std::ranges::any_of(finding.wave_sizes, matters) ||
         std::ranges::none_of(rules_.allowed_sizes.at(finding.party.shader), is_common_wave_size);
}

void Tally::finish(Finding& finding) const {
  finding.acceptance = acceptance_of(finding, rules_.accepted_kinds);
  if (finding.party.shader == nullptr) return;
  const std::vector<std::uint32_t>& allowed = rules_.allowed_sizes.at(finding.party.shader);
  if (finding.wave_sizes.empty()) {
    finding.wave_sizes = allowed;
  } else if (allowed.size() > 1) {
    const std::string sizes =
        finding.wave_sizes == allowed ? "at every wave size" : listed(finding.wave_sizes);
    finding.when = finding.when.empty() ? sizes : fmt::format("{}, {}", finding.when, sizes);
  }
}

std::vector<Finding> Tally::findings() const {
  std::vector<Finding> all = merged(executed_);
  for (Finding& finding : all) {
    if (!counts_as_error(finding)) finding.severity = Severity::Warning;
  }
  all = merged(std::move(all));
  // The barrier that mends a race between waves also orders the lanes of each.
  std::set<std::pair<const job::Shader*, std::array<std::uint32_t, 2>>> racing;
  const auto is_race = [](const Finding& finding, Severity severity) {
    return finding.kind == Kind::DataRace && finding.severity == severity;
  };
  for (const Finding& finding : all) {
    if (is_race(finding, Severity::Error)) racing.emplace(finding.party.shader, finding.sites);
  }
  std::erase_if(all, [&](const Finding& finding) {
    return is_race(finding, Severity::Warning) &&
           racing.contains({finding.party.shader, finding.sites});
  });
  all.insert(all.end(), settled_.begin(), settled_.end());
  for (Finding& finding : all) finish(finding);
  return all;
}

}  // namespace tilecheck::check
