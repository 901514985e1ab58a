#include "runner/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "cases/catalogue.h"
#include "support/choices.h"
#include "support/error.h"
#include "support/random.h"

namespace tilecheck::runner {
namespace {

using cases::Case;
using cases::family_of;
using cases::Level;

constexpr std::string_view kWildcards = "*?";

const std::string& shader_key_of(const Case& test) {
  return test.shader_key.empty() ? test.name : test.shader_key;
}

// The choices are the groups of cases at the pattern's own depth, so that a misspelt family gets
// families and not three cases of one.
std::string nearest_patterns(std::span<const Case> catalogue, std::string_view pattern) {
  std::string_view stem = pattern.substr(0, pattern.find_last_not_of("*?.") + 1);
  stem.remove_prefix(std::min(stem.size(), stem.find_first_not_of("*?.")));
  const auto depth = std::count(stem.begin(), stem.end(), '.');
  std::set<std::string> choices;
  for (const Case& test : catalogue) {
    std::size_t end = test.name.find('.');
    for (auto dots = depth; dots > 0 && end != std::string::npos; --dots) {
      end = test.name.find('.', end + 1);
    }
    choices.insert(end == std::string::npos ? test.name : test.name.substr(0, end) + ".*");
  }
  return nearest_choices(stem, std::vector<std::string>(choices.begin(), choices.end()));
}

bool is_selected(const Case& test, std::string_view pattern, Level level) {
  if (test.level == Level::OnRequest) return family_of(pattern) == family_of(test.name);
  return test.level <= level || pattern == test.name;
}

InputError nothing_selected(std::span<const Case> catalogue, const std::string& pattern,
                            const Positions& matched) {
  if (matched.empty()) {
    return InputError(fmt::format("no case matches '{}'; did you mean {}?", pattern,
                                  nearest_patterns(catalogue, pattern)));
  }
  if (std::any_of(matched.begin(), matched.end(),
                  [&](std::size_t at) { return catalogue[at].level == Level::Full; })) {
    return InputError(
        fmt::format("'{}' matches no case of the quick level; add --level full", pattern));
  }
  return InputError(fmt::format("'{}' matches only cases that run on request; start it with '{}.'",
                                pattern, family_of(catalogue[matched.front()].name)));
}

}  // namespace

// Only the last `*` is ever reconsidered, so no pattern takes exponential time.
bool glob_matches(std::string_view pattern, std::string_view name) {
  constexpr std::size_t kNone = std::string_view::npos;
  std::size_t at = 0;
  std::size_t after_star = kNone;
  std::size_t star_end = 0;
  for (std::size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = i;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[i])) {
      ++at;
      ++i;
    } else if (after_star != kNone) {
      at = after_star;
      i = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == kNone;
}

Positions matching(std::span<const Case> catalogue, std::string_view pattern) {
  std::string glob(pattern);
  if (pattern.find_first_of(kWildcards) == std::string_view::npos) {
    for (std::size_t at = 0; at < catalogue.size(); ++at) {
      if (catalogue[at].name == pattern) return {at};
    }
    glob += pattern.ends_with('.') ? "*" : ".*";
  }
  Positions matched;
  for (std::size_t at = 0; at < catalogue.size(); ++at) {
    if (glob_matches(glob, catalogue[at].name)) matched.push_back(at);
  }
  return matched;
}

Selected select_cases(std::span<const Case> catalogue, const Selection& selection) {
  std::vector<bool> chosen(catalogue.size());
  std::vector<bool> matched_any(catalogue.size());
  for (const std::string& pattern : selection.patterns) {
    const Positions matched = matching(catalogue, pattern);
    bool selects = false;
    for (const std::size_t at : matched) {
      matched_any[at] = true;
      if (is_selected(catalogue[at], pattern, selection.level)) chosen[at] = selects = true;
    }
    if (!selects) throw nothing_selected(catalogue, pattern, matched);
  }

  Selected selected;
  for (std::size_t at = 0; at < catalogue.size(); ++at) {
    if (selection.patterns.empty() ? catalogue[at].level <= selection.level : chosen[at]) {
      selected.positions.push_back(at);
    } else if (matched_any[at] && catalogue[at].level == Level::Full) {
      ++selected.beyond_level;
    }
  }
  return selected;
}

std::size_t find_case(std::span<const Case> catalogue, std::string_view name) {
  const Positions matched = matching(catalogue, name);
  if (matched.size() == 1) return matched.front();
  if (matched.size() > 1) {
    throw InputError(fmt::format("'{}' matches {} cases; name one, such as {}", name,
                                 matched.size(), catalogue[matched.front()].name));
  }
  std::vector<std::string> names;
  names.reserve(catalogue.size());
  for (const Case& test : catalogue) names.push_back(test.name);
  throw InputError(unknown_choice("case", name, names));
}

std::vector<Positions> group_by_shader(std::span<const Case> catalogue,
                                       const Positions& positions) {
  std::vector<Positions> groups;
  std::unordered_map<std::string_view, std::size_t> group_of_key;
  for (const std::size_t at : positions) {
    const auto [entry, is_new] = group_of_key.emplace(shader_key_of(catalogue[at]), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(at);
  }
  return groups;
}

// Hashing with bounded loads. A group goes to the shard that its key hashes to, so it stays there
// as the catalogue grows, unless that shard has its share already; then it goes to the lightest.
// The largest groups choose first, which leaves the small ones to even the shards out.
Positions take_shard(std::span<const Case> catalogue, const Positions& positions, Shard shard) {
  if (shard.count == 1) return positions;
  std::vector<Positions> groups = group_by_shader(catalogue, positions);
  std::sort(groups.begin(), groups.end(), [](const Positions& a, const Positions& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  const std::size_t share = positions.size() / shard.count;
  std::vector<std::size_t> loads(shard.count);
  Positions taken;
  for (const Positions& group : groups) {
    Random from_key(stable_hash(shader_key_of(catalogue[group.front()])));
    std::size_t home = from_key.below(shard.count);
    if (loads[home] + group.size() > share) {
      home = std::min_element(loads.begin(), loads.end()) - loads.begin();
    }
    loads[home] += group.size();
    if (home + 1 == shard.index) taken.insert(taken.end(), group.begin(), group.end());
  }
  std::sort(taken.begin(), taken.end());
  return taken;
}

}  // namespace tilecheck::runner
