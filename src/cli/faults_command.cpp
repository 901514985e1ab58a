// Lists the planted faults, and scores the suite against them.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "diagnosis/score.h"
#include "runner/fatal_faults.h"
#include "runner/selection.h"

namespace tilecheck::cli {
namespace {

using diagnosis::Scorecard;

constexpr std::size_t kMostMatches = 3;

struct FaultOptions {
  std::vector<std::string> names;
  bool score = false;
  bool diagnose = false;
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

void print_diagnoses(const std::vector<Scorecard>& cards, std::uint64_t seed) {
  std::size_t tried = 0;
  std::size_t named = 0;
  for (const Scorecard& card : cards) {
    if (is_fatal(*card.fault) || card.catches.empty()) continue;
    const std::vector<std::string> matches = diagnose(card, seed);
    ++tried;
    if (matches.size() <= kMostMatches && std::ranges::count(matches, card.fault->name) != 0) {
      ++named;
      continue;
    }
    std::string line = fmt::format("{} is diagnosed as", card.fault->name);
    for (const std::string& match : matches) line += " " + match;
    fmt::print("{}{}\n", line, matches.empty() ? " nothing" : "");
  }
  fmt::print("The diagnosis names {} of {} faults among at most {}\n", named, tried, kMostMatches);
}

ExitCode score(const diagnosis::Faults& faults, const FaultOptions& options) {
  const runner::RunOptions& run = options.run;
  runner::Worker worker(run);
  const runner::Catalogue catalogue = runner::load_catalogue(worker);
  std::vector<const cases::Case*> tests;
  for (const std::size_t at : runner::select_cases(catalogue.cases, run.selection).positions) {
    tests.push_back(&catalogue.cases[at]);
  }

  std::vector<Scorecard> cards =
      diagnosis::score(faults, tests, run.cases.seed, run.device.threads);
  const std::size_t width = widest_name(faults);
  std::size_t survivors = 0;
  for (Scorecard& card : cards) {
    if (is_fatal(*card.fault)) runner::score_in_workers(card, catalogue, run);
    std::string verdict = card.catches.empty() ? "SURVIVES" : "caught by";
    for (const diagnosis::Catch& caught : card.catches) verdict += " " + caught.test->name;
    fmt::print("{:{}}  {}\n", card.fault->name, width, verdict);
    if (card.catches.empty()) ++survivors;
  }
  if (options.diagnose) print_diagnoses(cards, run.cases.seed);
  fmt::print("{} caught, {} survived\n", cards.size() - survivors, survivors);
  return survivors == 0 ? ExitCode::Ok : ExitCode::Failure;
}

ExitCode list_or_score(const FaultOptions& options) {
  if (options.diagnose && !options.score) throw InputError("--diagnose needs --score");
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
    return option.name != "--jobs" && option.name != "--seed";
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
        &options->diagnose}});
  return command;
}

}  // namespace tilecheck::cli
