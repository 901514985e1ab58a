// Lists the planted faults, and scores the suite against them.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "cli/commands.h"
#include "diagnosis/score.h"
#include "report/text.h"
#include "runner/fatal_faults.h"
#include "runner/selection.h"

namespace tilecheck::cli {
namespace {

using diagnosis::Scorecard;

constexpr std::size_t kMostMatches = 3;
constexpr std::size_t kFewGroups = 2;
constexpr std::size_t kCatchesPrinted = 5;
constexpr std::size_t kCatchesForGrouping = 40;

struct FaultOptions {
  std::vector<std::string> names;
  bool score = false;
  bool diagnose = false;
  bool unseen = false;
  runner::RunOptions run;
};

diagnosis::Faults faults_named(const std::vector<std::string>& names) {
  for (const std::string& name : names) cpu::find_fault(name);
  diagnosis::Faults faults;
  for (const cpu::PlantedFault& fault : cpu::all_faults()) {
    if (names.empty() || std::ranges::count(names, fault.name) != 0) faults.push_back(&fault);
  }
  return faults;
}

std::size_t widest_name(const diagnosis::Faults& faults) {
  std::size_t width = 0;
  for (const cpu::PlantedFault* fault : faults) width = std::max(width, fault->name.size());
  return width;
}

ExitCode list(const diagnosis::Faults& faults) {
  const std::size_t width = widest_name(faults);
  for (const cpu::PlantedFault* fault : faults) {
    fmt::print("{:{}}  {}\n", fault->name, width, fault->description);
  }
  return ExitCode::Ok;
}

bool can_be_diagnosed(const Scorecard& card) {
  return !is_fatal(*card.fault) && !card.catches.empty();
}

void print_diagnoses(const std::vector<Scorecard>& cards, const diagnosis::Scoring& scoring) {
  std::size_t tried = 0;
  std::size_t named = 0;
  for (const Scorecard& card : cards) {
    if (!can_be_diagnosed(card)) continue;
    const std::vector<std::string> matches =
        diagnose(card, scoring, diagnosis::Knowledge::AllFaults).front().matches;
    ++tried;
    if (matches.size() <= kMostMatches && std::ranges::count(matches, card.fault->name) != 0) {
      ++named;
      continue;
    }
    fmt::print("{} is diagnosed as {}\n", card.fault->name,
               matches.empty() ? "nothing" : report::joined(matches, " "));
  }
  fmt::print("The diagnosis names {} of {} faults among at most {}\n", named, tried, kMostMatches);
}

// Any name is then a wrong one.
void print_diagnoses_of_unknown_bugs(const std::vector<Scorecard>& cards,
                                     const diagnosis::Scoring& scoring) {
  std::size_t tried = 0;
  std::size_t few = 0;
  std::size_t misnamed = 0;
  for (const Scorecard& card : cards) {
    if (!can_be_diagnosed(card)) continue;
    const auto groups = diagnose(card, scoring, diagnosis::Knowledge::AllOtherFaults);
    std::vector<std::string> names;
    for (const diagnosis::Diagnosis& group : groups)
      names.insert(names.end(), group.matches.begin(), group.matches.end());
    ++tried;
    few += groups.size() <= kFewGroups ? 1 : 0;
    misnamed += names.empty() ? 0 : 1;
    if (groups.size() > kFewGroups)
      fmt::print("{} gives {} groups\n", card.fault->name, groups.size());
    if (!names.empty())
      fmt::print("{} is taken for {}\n", card.fault->name, report::joined(names, " "));
  }
  fmt::print(
      "Left out of the diagnosis, {} of {} faults give at most {} groups, and {} get a wrong "
      "name\n",
      few, tried, kFewGroups, misnamed);
}

std::vector<Scorecard> score_at(const diagnosis::Faults& faults, const runner::Catalogue& catalogue,
                                const runner::Positions& positions, const runner::RunOptions& run,
                                const diagnosis::Scoring& scoring) {
  std::vector<const cases::Case*> tests;
  tests.reserve(positions.size());
  for (const std::size_t at : positions) tests.push_back(&catalogue.cases[at]);
  std::vector<Scorecard> cards = diagnosis::score(faults, tests, scoring);
  for (Scorecard& card : cards) {
    if (is_fatal(*card.fault)) runner::score_in_workers(card, catalogue, run);
  }
  return cards;
}

// Only a case that catches a fault proves that a device can show it, so the full level is searched
// for one. It gives that case's name, by the fault.
std::map<const cpu::PlantedFault*, std::string> search_full_level(
    const std::vector<Scorecard>& cards, const runner::Catalogue& catalogue, runner::RunOptions run,
    diagnosis::Scoring scoring, bool only_rewrites) {
  diagnosis::Faults at_large;
  for (const Scorecard& card : cards) {
    if (card.catches.empty() && (!only_rewrites || is_rewrite(*card.fault)))
      at_large.push_back(card.fault);
  }
  if (at_large.empty()) return {};
  run.selection.level = cases::Level::Full;
  runner::Positions positions = runner::select_cases(catalogue.cases, run.selection).positions;
  std::erase_if(positions,
                [&](std::size_t at) { return catalogue.cases[at].level == cases::Level::Quick; });
  scoring.enough_catches = 1;
  std::map<const cpu::PlantedFault*, std::string> found;
  for (const Scorecard& card : score_at(at_large, catalogue, positions, run, scoring)) {
    if (!card.catches.empty()) found[card.fault] = card.catches.front().test->name;
  }
  return found;
}

ExitCode score(const diagnosis::Faults& faults, const FaultOptions& options) {
  const runner::RunOptions& run = options.run;
  const std::optional<cpu::Profile> profile = devices::cpu_profile(run.device.name);
  if (!profile) {
    throw InputError(
        "faults are planted in the CPU device: give --device cpu:PROFILE. `caps --json` writes a "
        "driver's profile");
  }
  diagnosis::Scoring scoring{*profile, run.cases.seed, run.device.threads};
  if (options.unseen) scoring.enough_catches = kCatchesForGrouping;
  runner::Worker worker(run);
  const runner::Catalogue catalogue = runner::load_whole_catalogue(worker, run.selection.patterns);
  const std::vector<Scorecard> cards =
      score_at(faults, catalogue, runner::select_cases(catalogue.cases, run.selection).positions,
               run, scoring);
  // Every fault is written so that `reference` can show it.
  const bool shows_all = run.device.name == "cpu" || run.device.name == "cpu:reference";
  const auto shown_by = search_full_level(cards, catalogue, run, scoring, shows_all);

  const std::size_t width = widest_name(faults);
  std::size_t survivors = 0;
  std::size_t not_shown = 0;
  for (const Scorecard& card : cards) {
    std::string verdict = "caught by";
    for (std::size_t i = 0; i < std::min(card.catches.size(), kCatchesPrinted); ++i)
      verdict += " " + card.catches[i].test->name;
    // Only chance makes a random kernel meet a rewrite, so those have both levels' kernels to face.
    if (is_rewrite(*card.fault) && shown_by.contains(card.fault)) {
      verdict += " the full level's " + shown_by.at(card.fault);
    } else if (card.catches.empty() && (shows_all || shown_by.contains(card.fault))) {
      verdict =
          shows_all ? "SURVIVES" : "SURVIVES until the full level's " + shown_by.at(card.fault);
      ++survivors;
    } else if (card.catches.empty()) {
      verdict = "not shown on this device by any level";
      ++not_shown;
    }
    fmt::print("{:{}}  {}\n", card.fault->name, width, verdict);
  }
  if (options.diagnose) print_diagnoses(cards, scoring);
  if (options.unseen) print_diagnoses_of_unknown_bugs(cards, scoring);
  fmt::print("{} caught, {} survived{}\n", cards.size() - survivors - not_shown, survivors,
             shows_all ? "" : fmt::format(", {} not shown", not_shown));
  return survivors == 0 ? ExitCode::Ok : ExitCode::Failure;
}

ExitCode list_or_score(const FaultOptions& options) {
  if (options.diagnose && !options.score) throw InputError("--diagnose needs --score");
  if (options.unseen && !options.score) throw InputError("--unseen needs --score");
  const diagnosis::Faults faults = faults_named(options.names);
  return options.score ? score(faults, options) : list(faults);
}

}  // namespace

Command faults_command() {
  const auto options = std::make_shared<FaultOptions>();
  Command command{.name = "faults",
                  .summary = "Print the faults that can be planted, or the cases that catch them",
                  .examples = R"(tilecheck run --fault accumulate-not-atomic
                                 tilecheck faults --score --diagnose)",
                  .run = [options] { return list_or_score(*options); }};
  add_device_options(command, options->run.device);
  add_options(command, runner::options_of(options->run.cases));
  std::erase_if(command.options, [](const Option& option) {
    return option.name != "--jobs" && option.name != "--seed" && option.name != "--device";
  });
  const auto set_pattern = [options](const std::string& pattern) {
    options->run.selection.patterns = {pattern};
  };
  command.options.insert(
      command.options.begin(),
      {{"FAULT", "", "Only these faults", &options->names},
       {"--score", "", "Print up to five quick cases that catch each; exit 1 if a fault survives",
        &options->score},
       {"--cases", "GLOB", "Score only these cases", set_pattern},
       {"--diagnose", "", "Also count how often the diagnosis names the right fault",
        &options->diagnose},
       {"--unseen", "",
        "Also diagnose each fault as an unknown bug, and count groups and wrong names",
        &options->unseen}});
  return command;
}

}  // namespace tilecheck::cli
