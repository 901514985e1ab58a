#include "runner/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "runner/folder.h"
#include "support/error.h"
#include "support/printable.h"

namespace tilecheck::runner {
namespace {

namespace fs = std::filesystem;

// The parts of one run, by their shard's number.
struct Shards {
  std::map<unsigned, Run> parts;
  std::set<std::string> arguments;  // The folders, as given, in which they were found.

  const Run& first() const { return parts.begin()->second; }
  unsigned count() const { return first().header.options.selection.shard.count; }
  bool whole() const { return parts.size() == count(); }
};

std::vector<fs::path> runs_in(const fs::path& folder) {
  if (holds_run(folder)) return {folder};
  std::error_code error;
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (holds_run(entry.path())) found.push_back(entry.path());
  }
  if (found.empty()) {
    throw InputError(fmt::format("{} is not a folder that 'run --out' wrote: {}", folder.string(),
                                 error ? error.message() : "it has no run.json"));
  }
  std::sort(found.begin(), found.end());
  return found;
}

// A whole run in one given folder takes no more shards, so that two such runs can be compared.
bool belongs(const Run& part, const std::string& argument, const Shards& shards) {
  const bool closed =
      shards.whole() && shards.arguments.size() == 1 && !shards.arguments.contains(argument);
  return shards.count() > 1 && !closed && !first_difference(part.header, shards.first().header);
}

void add_part(std::vector<Shards>& runs, Run part, const std::string& argument) {
  auto home = std::find_if(runs.begin(), runs.end(),
                           [&](const Shards& shards) { return belongs(part, argument, shards); });
  if (home == runs.end()) home = runs.emplace(runs.end());
  const auto [index, count] = part.header.options.selection.shard;
  if (const auto twin = home->parts.find(index); twin != home->parts.end()) {
    throw InputError(fmt::format(
        "shard {}/{} is repeated: it is in {} and in {}. To compare sharded runs, give for each "
        "one folder that holds all of its shards",
        index, count, twin->second.name, part.name));
  }
  home->parts.emplace(index, std::move(part));
  home->arguments.insert(argument);
}

std::vector<std::string> gaps_of(const Shards& shards, std::span<const Shards> all) {
  std::vector<std::string> gaps;
  std::string missing;
  for (unsigned index = 1; index <= shards.count(); ++index) {
    const auto part = shards.parts.find(index);
    if (part == shards.parts.end()) {
      missing += fmt::format("{}{}/{}", missing.empty() ? "" : ", ", index, shards.count());
    } else if (shards.count() > 1 && unfinished(part->second)) {
      gaps.push_back(fmt::format("Shard {}/{} in {} is unfinished.", index, shards.count(),
                                 part->second.name));
    }
  }
  if (shards.whole()) return gaps;
  const bool one = shards.parts.size() + 1 == shards.count();
  gaps.push_back(
      fmt::format("Shard{} {} {} missing.", one ? "" : "s", missing, one ? "is" : "are"));
  // The likeliest cause is a shard that ran with something else.
  for (const Shards& other : all) {
    const auto difference = first_difference(other.first().header, shards.first().header);
    if (other.whole() || !difference) continue;
    gaps.push_back(
        fmt::format("{} is no part of this run: it has {}.", other.first().name, *difference));
  }
  return gaps;
}

// Each shard saw only some of a bug's failures, so what they seemed to share may not hold for all.
void add_diagnosis(std::vector<Diagnosis>& all, Diagnosis found) {
  const auto same = std::find_if(all.begin(), all.end(), [&](const Diagnosis& known) {
    return known.matches == found.matches &&
           (!known.matches.empty() || known.summary == found.summary);
  });
  if (same == all.end()) {
    all.push_back(std::move(found));
    return;
  }
  if (same->summary != found.summary) same->summary.clear();
  same->cases.insert(same->cases.end(), found.cases.begin(), found.cases.end());
}

Run merge(Shards shards) {
  Run run = std::move(shards.parts.extract(shards.parts.begin()).mapped());
  if (shards.parts.empty()) return run;
  std::size_t count = run.outcomes.size();
  for (const auto& [index, part] : shards.parts) count += part.outcomes.size();
  run.outcomes.reserve(count);
  for (auto& [index, part] : shards.parts) {
    std::move(part.outcomes.begin(), part.outcomes.end(), std::back_inserter(run.outcomes));
    part.outcomes = std::vector<Outcome>();
    run.header.case_count += part.header.case_count;
    for (Diagnosis& found : part.header.diagnoses) {
      add_diagnosis(run.header.diagnoses, std::move(found));
    }
  }
  run.name = one_line(*shards.arguments.begin());
  if (shards.arguments.size() > 1) run.name += fmt::format(" and {} more", shards.parts.size());
  run.shards_merged = static_cast<unsigned>(shards.parts.size() + 1);

  const auto name_of = [](const Outcome& outcome) -> const std::string& {
    return outcome.result.name;
  };
  std::ranges::sort(run.outcomes, {}, name_of);
  if (const auto twice = std::ranges::adjacent_find(run.outcomes, {}, name_of);
      twice != run.outcomes.end()) {
    throw InputError(fmt::format("{} has a result in two shards of {}", name_of(*twice), run.name));
  }
  return run;
}

}  // namespace

std::vector<Run> read_and_merge(std::span<const std::string> folders, FileGuard& guard,
                                const std::optional<std::string>& updated_baseline) {
  std::vector<Shards> found;
  std::set<fs::path> seen;
  for (const std::string& argument : folders) {
    for (const fs::path& folder : runs_in(argument)) {
      for (const fs::path& file : records_of_run(folder)) guard.reads(file, "a file of the run");
      const fs::path failures = failures_of_run(folder);
      if (std::error_code missing;
          fs::exists(failures, missing) &&
          !fs::equivalent(failures, updated_baseline.value_or(""), missing)) {
        guard.reads(failures, "a file of the run");
      }
      Run part = read_run(folder);
      const bool is_new = seen.insert(fs::canonical(folder)).second;
      if (!is_new) throw InputError(fmt::format("{} is repeated; give it once", part.name));
      add_part(found, std::move(part), argument);
    }
  }
  std::vector<std::vector<std::string>> gaps;
  gaps.reserve(found.size());
  for (const Shards& shards : found) gaps.push_back(gaps_of(shards, found));
  std::vector<Run> runs;
  for (std::size_t i = 0; i < found.size(); ++i) {
    runs.emplace_back(merge(std::move(found[i]))).gaps = std::move(gaps[i]);
  }
  return runs;
}

}  // namespace tilecheck::runner
