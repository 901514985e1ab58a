#include "diagnosis/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "cases/framework/rule.h"

namespace tilecheck::diagnosis {
namespace {

using Values = std::set<std::string>;

constexpr std::size_t kMostValuesNamed = 3;

// A case, with its parameters and the rules that it checks as small sorted numbers.
struct Marked {
  Finished finished;
  std::vector<std::size_t> marks;

  bool has(std::size_t mark) const { return std::binary_search(marks.begin(), marks.end(), mark); }
};

using Members = std::vector<const Marked*>;

class Marker {
 public:
  std::vector<Marked> mark(const Group& group) {
    std::vector<Marked> all;
    for (const Finished& finished : group) {
      std::vector<std::size_t> marks;
      marks.reserve(finished.test->parameters.size() + finished.test->rules.size());
      for (const auto& [key, value] : finished.test->parameters) marks.push_back(id(key, value));
      for (const cases::Rule rule : finished.test->rules) {
        marks.push_back(id("rule", text_of(rule).name));
      }
      std::sort(marks.begin(), marks.end());
      all.push_back({finished, std::move(marks)});
    }
    return all;
  }

  std::size_t count() const { return ids_.size(); }

 private:
  std::size_t id(std::string_view key, std::string_view value) {
    return ids_.try_emplace({key, value}, ids_.size()).first->second;
  }

  std::map<std::pair<std::string_view, std::string_view>, std::size_t> ids_;
};

// Many failures count for a group, and passes among them count more strongly against it.
double merit(std::size_t failures, std::size_t passes) {
  if (failures == 0) return 0;
  const double purity = static_cast<double>(failures) / static_cast<double>(failures + passes);
  return static_cast<double>(failures) * purity;
}

std::vector<std::size_t> count_marks(const Members& members, std::size_t mark_count) {
  std::vector<std::size_t> counts(mark_count);
  for (const Marked* member : members) {
    for (const std::size_t mark : member->marks) ++counts[mark];
  }
  return counts;
}

// Demands one more mark for as long as that makes the group better.
Members best_group(Members failures, Members passes, std::size_t mark_count) {
  for (;;) {
    const std::vector<std::size_t> failing = count_marks(failures, mark_count);
    const std::vector<std::size_t> passing = count_marks(passes, mark_count);
    double best_merit = merit(failures.size(), passes.size());
    std::optional<std::size_t> best;
    for (std::size_t mark = 0; mark < mark_count; ++mark) {
      if (const double with = merit(failing[mark], passing[mark]); with > best_merit) {
        best_merit = with;
        best = mark;
      }
    }
    if (!best) return failures;
    const auto lacks_it = [&](const Marked* member) { return !member->has(*best); };
    std::erase_if(failures, lacks_it);
    std::erase_if(passes, lacks_it);
  }
}

// None unless every case has the parameter.
std::optional<Values> values_of(const Group& group, std::string_view key) {
  Values values;
  for (const Finished& finished : group) {
    const std::string_view value = finished.parameter(key);
    if (value.empty()) return std::nullopt;
    values.emplace(value);
  }
  return values;
}

template <typename Items>
std::string either(const Items& items) {
  std::string text;
  std::size_t left = items.size();
  for (const auto& item : items) {
    --left;
    text += fmt::format("{}{}", item, left == 0 ? "" : left == 1 ? " or " : ", ");
  }
  return text;
}

// A rule that every failure checks.
std::optional<cases::Rule> shared_rule(const Group& failures) {
  for (const cases::Rule rule : failures.front().test->rules) {
    const auto checks_it = [&](const Finished& failure) {
      return std::ranges::count(failure.test->rules, rule) != 0;
    };
    if (std::ranges::all_of(failures, checks_it)) return rule;
  }
  return std::nullopt;
}

std::string shared_parameters(const Group& failures, const Group& passes) {
  const Values operations = values_of(failures, "operation").value_or(Values{});
  std::string text = "operation " + either(operations);
  if (operations.size() > kMostValuesNamed) {
    text = fmt::format("{} operations", operations.size());
    if (const auto rule = shared_rule(failures)) {
      text += fmt::format(", rule {}", text_of(*rule).name);
    }
  }
  Group alike;
  std::ranges::copy_if(passes, std::back_inserter(alike), [&](const Finished& pass) {
    return operations.contains(std::string(pass.parameter("operation")));
  });
  for (const cases::Parameter& parameter : failures.front().test->parameters) {
    const std::optional<Values> values = values_of(failures, parameter.key);
    if (parameter.key == "operation" || !values || values->size() > kMostValuesNamed) continue;
    const auto differs = [&](const Finished& pass) {
      const std::string value(pass.parameter(parameter.key));
      return !value.empty() && !values->contains(value);
    };
    if (alike.empty() ? values->size() == 1 : std::ranges::any_of(alike, differs)) {
      text += fmt::format(", {} {}", parameter.key, either(*values));
    }
  }
  return text;
}

std::string shared_wave_sizes(const Group& failures) {
  std::set<std::uint32_t> ran;
  std::set<std::uint32_t> failed;
  for (const auto& [test, result] : failures) {
    ran.insert(result->wave_sizes.begin(), result->wave_sizes.end());
    failed.insert(result->failed_wave_sizes.begin(), result->failed_wave_sizes.end());
  }
  if (failed.empty() || std::ranges::includes(failed, ran)) return "";
  return "; only at wave size " + either(failed);
}

// Empty for a wrong result, which is the usual case.
std::string manner_of(const cases::Result& result) {
  return result.stage == Stage::Result ? "" : std::string("stage ").append(name(result.stage));
}

}  // namespace

std::vector<Group> group_by_parameters(const Group& failures, const Group& passes) {
  Marker marker;
  const std::vector<Marked> marked_failures = marker.mark(failures);
  const std::vector<Marked> marked_passes = marker.mark(passes);
  Members passing;
  for (const Marked& pass : marked_passes) passing.push_back(&pass);
  std::map<std::string, Members> by_manner;
  for (const Marked& failure : marked_failures) {
    by_manner[manner_of(*failure.finished.result)].push_back(&failure);
  }

  std::vector<Group> groups;
  for (auto& [manner, left] : by_manner) {
    while (!left.empty()) {
      const Members best = best_group(left, passing, marker.count());
      Group& group = groups.emplace_back();
      for (const Marked* member : best) group.push_back(member->finished);
      std::erase_if(left, [&](const Marked* one) { return std::ranges::binary_search(best, one); });
    }
  }
  return groups;
}

std::string summarise(const Group& failures, const Group& passes) {
  const std::string manner = manner_of(*failures.front().result);
  const bool one_manner = std::ranges::all_of(
      failures, [&](const Finished& failure) { return manner_of(*failure.result) == manner; });
  return shared_parameters(failures, passes) + shared_wave_sizes(failures) +
         (one_manner && !manner.empty() ? "; " + manner : "");
}

}  // namespace tilecheck::diagnosis
