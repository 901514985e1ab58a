#include "report/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "report/text.h"
#include "spec/matrix.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::BaselineVerdict;
using runner::Outcome;
using runner::Run;
using Members = std::vector<const Outcome*>;
using Title = std::optional<std::string>;

std::vector<CaseGroup> largest_first(std::vector<CaseGroup> groups) {
  std::sort(groups.begin(), groups.end(), [](const CaseGroup& a, const CaseGroup& b) {
    return a.cases.size() != b.cases.size() ? a.cases.size() > b.cases.size() : a.cases < b.cases;
  });
  return groups;
}

// An outcome without a title is left out.
std::vector<CaseGroup> group_by(const Run& run,
                                const std::function<Title(const Outcome&)>& title_of) {
  std::map<std::string, std::vector<std::string>> by_title;
  for (const Outcome& outcome : run.outcomes) {
    if (const Title title = title_of(outcome)) by_title[*title].push_back(outcome.result.name);
  }
  std::vector<CaseGroup> groups;
  groups.reserve(by_title.size());
  for (auto& [title, names] : by_title)
    groups.push_back({.title = title, .cases = std::move(names)});
  return largest_first(std::move(groups));
}

std::string shared_parameters(const Members& members) {
  std::vector<cases::Parameter> shared = members.front()->parameters;
  for (const Outcome* member : members) {
    std::erase_if(shared, [&](const cases::Parameter& parameter) {
      return std::count(member->parameters.begin(), member->parameters.end(), parameter) == 0;
    });
  }
  std::vector<std::string> words;
  words.reserve(shared.size());
  for (const auto& [key, value] : shared) words.push_back(fmt::format("{} {}", key, value));
  return joined(words, ", ");
}

CaseGroup group_of(std::string title, const std::string& summary, const Members& members) {
  CaseGroup group{std::move(title), summary.empty() ? shared_parameters(members) : summary};
  for (const Outcome* member : members) group.cases.push_back(member->result.name);
  return group;
}

std::string title_without_diagnosis(const cases::Result& result) {
  // The count that --repeat adds would split one cause into many.
  const std::string cause = unwrapped(result.reason.substr(0, result.reason.find(" (failed in ")));
  if (result.status == Status::Crash) return "Crash: " + cause;
  if (result.status == Status::Timeout) return "Time-out: " + cause;
  if (result.stage == Stage::Result) return "A wrong result that was not diagnosed";
  return fmt::format("A failure at the stage '{}'", name(result.stage));
}

// Where another stage is to blame, the lack of a match says nothing.
std::string title_without_match(const cases::Result& result) {
  return result.stage == Stage::Result ? "No planted fault gives the same output"
                                       : title_without_diagnosis(result);
}

using Words = std::vector<std::string_view>;
constexpr std::string_view kVaries = "*";

// Each separator is a word too, so that together they give the text back.
Words words_of(std::string_view text) {
  Words words;
  for (; !text.empty(); text.remove_prefix(words.back().size())) {
    words.push_back(text.substr(0, std::max<std::size_t>(text.find_first_of(" ,:<>"), 1)));
  }
  return words;
}

bool is_size_or_use(std::string_view word) {
  return word.find_first_not_of("0123456789x") == std::string_view::npos ||
         word == spec_name(MatrixUse::A) || word == spec_name(MatrixUse::B) ||
         word == spec_name(MatrixUse::Accumulator);
}

}  // namespace

std::vector<CaseGroup> failures_by_diagnosis(const Run& run) {
  std::map<std::string_view, const Outcome*> failures;
  for (const Outcome& outcome : run.outcomes) {
    if (runner::baseline_verdict(outcome) == BaselineVerdict::NewFailure)
      failures[outcome.result.name] = &outcome;
  }
  std::vector<CaseGroup> groups;
  auto undiagnosed = failures;
  for (const auto& [summary, names, matches, explanation] : run.header.diagnoses) {
    Members members;
    for (const std::string& name : names) {
      if (failures.contains(name)) members.push_back(failures[name]);
      undiagnosed.erase(name);
    }
    if (members.empty()) continue;
    const std::string title = matches.empty()
                                  ? title_without_match(members.front()->result)
                                  : "Same output as the fault " + joined(matches, " or ");
    groups.emplace_back(group_of(title, summary, members)).explanation = explanation;
  }

  std::map<std::string, Members> others;
  for (const auto& [name, outcome] : undiagnosed) {
    others[title_without_diagnosis(outcome->result)].push_back(outcome);
  }
  for (const auto& [title, members] : others) groups.push_back(group_of(title, "", members));
  return largest_first(std::move(groups));
}

std::vector<CaseGroup> known_failures_by_cause(const Run& run) {
  return group_by(run, [](const Outcome& outcome) -> Title {
    if (runner::baseline_verdict(outcome) != BaselineVerdict::KnownFailure) return std::nullopt;
    return outcome.cause.empty() ? "no cause is given" : unwrapped(outcome.cause);
  });
}

std::vector<CaseGroup> surprises(const Run& run) {
  return group_by(run, [](const Outcome& outcome) -> Title {
    const BaselineVerdict verdict = runner::baseline_verdict(outcome);
    if (verdict == BaselineVerdict::UnexpectedPass) return "Unexpected passes";
    return verdict == BaselineVerdict::UnexpectedSkip ? Title("Unexpected skips") : std::nullopt;
  });
}

std::vector<CaseGroup> skips_by_reason(const Run& run) {
  struct Kind {
    Words title;
    std::vector<std::string> cases;
  };
  std::map<Words, Kind> kinds;
  for (const Outcome& outcome : run.outcomes) {
    if (outcome.result.status != Status::Skip) continue;
    const Words words = words_of(outcome.result.reason);
    Words key = words;
    std::ranges::replace_if(key, is_size_or_use, kVaries);
    Kind& kind = kinds.try_emplace(std::move(key), Kind{words}).first->second;
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (kind.title[i] != words[i]) kind.title[i] = kVaries;
    }
    kind.cases.push_back(outcome.result.name);
  }
  std::vector<CaseGroup> groups;
  for (auto& [key, kind] : kinds) {
    CaseGroup& group = groups.emplace_back(CaseGroup{.cases = std::move(kind.cases)});
    for (const std::string_view word : kind.title) group.title += word;
  }
  return largest_first(std::move(groups));
}

}  // namespace tilecheck::report
