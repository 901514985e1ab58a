#include "runner/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <map>
#include <unordered_map>

#include "diagnosis/adders.h"
#include "random/random_cases.h"
#include "runner/folder.h"
#include "runner/formats.h"
#include "runner/interrupt.h"
#include "runner/lists.h"
#include "runner/pool.h"
#include "support/random.h"
#include "support/version.h"

namespace tilecheck::runner {
namespace {

using cases::Status;

std::string now_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&now))};
}

std::string digest_of(const Catalogue& catalogue, const Positions& positions) {
  std::string names;
  for (const std::size_t at : positions) names += catalogue.cases[at].name + '\n';
  return fmt::format("{:016x}", stable_hash(names));
}

// Bounds the output buffers that are kept for the diagnosis, which replays only a few failures of
// each kind. When most of the room is gone, the rest is saved for kinds that have few yet.
class BufferBudget {
 public:
  void trim(Outcome& outcome) {
    if (!outcome.result.evidence) return;
    std::vector<Bytes>& buffers = outcome.result.evidence->buffers;
    std::size_t size = 0;
    for (const Bytes& buffer : buffers) size += buffer.size();
    std::string kind;
    for (const auto& [key, value] : outcome.parameters) {
      if (key == "operation" || key == "type" || key == "scope") kind += value + ' ';
    }
    if (used_ + size > (kept_[kind] < kFew ? kBytesInAll : kBytesForAny)) {
      buffers = std::vector<Bytes>();
      return;
    }
    used_ += size;
    ++kept_[kind];
  }

 private:
  static constexpr std::size_t kBytesForAny = 96 << 20;
  static constexpr std::size_t kBytesInAll = 192 << 20;
  static constexpr std::size_t kFew = 4;

  std::size_t used_ = 0;
  std::map<std::string, std::size_t> kept_;
};

class Session {
 public:
  Session(const RunOptions& options, const std::string& command, Listener& listener)
      : options_(options), listener_(listener) {
    run_.header = {.tool_version = std::string(tool_version()),
                   .command = command,
                   .started = now_in_utc(),
                   .options = options};
    if (options.baseline) baseline_ = read_baseline(*options.baseline);
    if (options.skips) skip_patterns_ = read_skip_list(*options.skips);
  }

  Run execute() && {
    ask_device();
    const Positions selected = fuzzing_ ? select_kernels() : select();
    if (options_.out) journal_.emplace(run_);
    try {
      finish(take_over_earlier_outcomes(selected));
    } catch (const Unavailable& failure) {
      if (!journal_) throw;
      throw Unavailable(fmt::format("{}\nThe results so far are in {}; add --resume to go on.",
                                    failure.what(), *options_.out));
    }
    return std::move(run_);
  }

 private:
  void finish(Positions remaining) {
    skip_listed(remaining);
    if (!options_.fail_fast || tally(run_.outcomes).unexpected == 0) run_cases(remaining);
    if (fuzzing_ && fuzzing_->seconds) fuzz_until_time_is_up();

    std::sort(run_.outcomes.begin(), run_.outcomes.end(), [&](const Outcome& a, const Outcome& b) {
      return position_of_.at(a.result.name) < position_of_.at(b.result.name);
    });
    if (!interrupted() && !fuzzing_) diagnose();
    if (journal_) journal_->finish(run_);
  }

  void ask_device() {
    Worker worker(options_);
    run_.header.device = worker.info();
    // A list may name any case, and is checked against them all.
    const bool has_lists = options_.baseline || options_.skips;
    const std::vector<std::string>& patterns = options_.selection.patterns;
    catalogue_ = has_lists && !fuzzing_ ? load_whole_catalogue(worker, patterns)
                                        : load_catalogue(worker, patterns);
    if (catalogue_.trouble) listener_.note(*catalogue_.trouble);
    for (const caps::Configuration& advertised : catalogue_.advertised) {
      run_.advertised.push_back(caps::describe(advertised.query));
    }
    index_cases();
    if (!options_.out || catalogue_.trouble) return;
    try {
      run_.header.capabilities = worker.capabilities_as_json();
    } catch (const worker::NoAnswer& failure) {
      listener_.note(fmt::format("the device did not give its capabilities: {}", failure.what()));
    }
  }

  void index_cases() {
    position_of_.clear();
    for (std::size_t at = 0; at < catalogue_.cases.size(); ++at) {
      position_of_.emplace(catalogue_.cases[at].name, at);
    }
  }

  // Adds the shard's next kernels to the catalogue.
  Positions more_kernels(std::size_t most) {
    const random::Kernels kernels(catalogue_.advertised);
    const auto [index, count] = options_.selection.shard;
    Positions added;
    for (std::uint64_t number = catalogue_.cases.size() * count + index - 1;
         number < fuzzing_->count && added.size() < most; number += count) {
      added.push_back(catalogue_.cases.size());
      catalogue_.cases.push_back(kernels.in_turn(options_.cases.seed, number));
    }
    index_cases();
    return added;
  }

  Positions select_kernels() {
    catalogue_.cases.clear();
    Positions positions = more_kernels(fuzzing_->seconds ? 0 : fuzzing_->count);
    run_.header.case_count = fuzzing_->seconds ? fuzzing_->count : positions.size();
    run_.header.case_digest = fmt::format("{:016x}", fuzzing_->count);
    return positions;
  }

  void fuzz_until_time_is_up() {
    // Draws come first in each round, so a driver's rounds are short enough to reach the rest.
    const std::size_t kernels_in_round = is_driver_ ? 1000 : 20'000;
    deadline_ = Clock::now() + std::chrono::duration<double>(*fuzzing_->seconds);
    while (run_.outcomes.size() == catalogue_.cases.size() && !is_stopping_) {
      const Positions round = more_kernels(kernels_in_round);
      if (round.empty()) break;
      run_cases(round);
    }
    run_.header.case_count = run_.outcomes.size();
  }

  Positions select() {
    const Selected selected = select_cases(catalogue_.cases, options_.selection);
    if (selected.beyond_level > 0) {
      listener_.note(fmt::format("--level full would select {} more", selected.beyond_level));
    }
    std::vector<std::string_view> unknown;
    for (const auto& [name, listed] : baseline_) {
      if (!position_of_.contains(name)) unknown.emplace_back(name);
    }
    if (!unknown.empty()) {
      listener_.note(fmt::format("{} has names of no case on this device ({}), such as {}",
                                 *options_.baseline, unknown.size(), unknown.front()));
    }
    Positions positions =
        take_shard(catalogue_.cases, selected.positions, options_.selection.shard);
    run_.header.case_count = positions.size();
    run_.header.case_digest = digest_of(catalogue_, selected.positions);
    return positions;
  }

  // Gives the cases that have no outcome yet.
  Positions take_over_earlier_outcomes(Positions selected) {
    std::vector<bool> done(catalogue_.cases.size());
    for (const Outcome& outcome : run_.outcomes) {
      const auto found = position_of_.find(outcome.result.name);
      if (found == position_of_.end() ||
          !std::binary_search(selected.begin(), selected.end(), found->second)) {
        throw InputError(fmt::format("cannot resume {}: {} is not a case of this run",
                                     *options_.out, outcome.result.name));
      }
      done[found->second] = true;
    }
    if (options_.resume) {
      listener_.note(
          fmt::format("resuming with {} of {} cases done", run_.outcomes.size(), selected.size()));
      for (const std::string& name : journal_->cut_short()) {
        listener_.note(name + " was running when the run stopped");
      }
    }
    listener_.begin(run_);
    for (Outcome& outcome : run_.outcomes) {
      complete(outcome, position_of_.at(outcome.result.name));
      listener_.result(outcome);
    }
    std::erase_if(selected, [&](std::size_t at) { return done[at]; });
    return selected;
  }

  void skip_listed(Positions& remaining) {
    std::vector<const std::string*> listed_as(catalogue_.cases.size());
    for (const std::string& pattern : skip_patterns_) {
      const auto exact = position_of_.find(pattern);
      const Positions matched = exact != position_of_.end() ? Positions{exact->second}
                                                            : matching(catalogue_.cases, pattern);
      if (matched.empty()) {
        listener_.note(fmt::format("'{}' in {} matches no case", pattern, *options_.skips));
      }
      for (const std::size_t at : matched) listed_as[at] = &pattern;
    }
    for (const std::size_t at : remaining) {
      if (listed_as[at] == nullptr) continue;
      accept(at, {.result = {.name = catalogue_.cases[at].name,
                             .status = Status::Skip,
                             .reason = fmt::format("{} lists {}", *options_.skips, *listed_as[at]),
                             .stage = Stage::SkipList}});
    }
    std::erase_if(remaining, [&](std::size_t at) { return listed_as[at] != nullptr; });
  }

  void run_cases(const Positions& positions) {
    listener_.running();
    const auto starting = [&](std::size_t at) {
      if (journal_) journal_->starting(catalogue_.cases[at].name);
    };
    const auto finished = [&](std::size_t at, Outcome outcome) {
      const bool unexpected = fails_the_run(baseline_verdict(accept(at, std::move(outcome))));
      is_stopping_ = (options_.fail_fast && unexpected) || (deadline_ && Clock::now() > *deadline_);
      return is_stopping_ ? Next::Stop : Next::Continue;
    };
    const PoolEvents events{starting, finished, [&] { listener_.tick(); }};
    // A shader that hangs can leave a GPU unable to draw, as on NVIDIA's Hopper. So draws go first.
    Positions draws;
    Positions rest;
    for (const std::size_t at : positions) {
      (is_driver_ && catalogue_.cases[at].draws() ? draws : rest).push_back(at);
    }
    if (!draws.empty()) run_pool(catalogue_, draws, options_, events);
    if (!is_stopping_ && !interrupted()) run_pool(catalogue_, rest, options_, events);
  }

  // Adds what a worker does not send, or what may have changed since an earlier attempt.
  void complete(Outcome& outcome, std::size_t position) {
    const cases::Case& test = catalogue_.cases[position];
    outcome.parameters = test.parameters;
    outcome.shader_stage = test.stage;
    if (is_failure(outcome.result.status)) outcome.purpose = test.purpose;
    apply_baseline(baseline_, outcome);
    outcome.result.matches.clear();
    budget_.trim(outcome);
  }

  const Outcome& accept(std::size_t position, Outcome outcome) {
    complete(outcome, position);
    if (journal_) journal_->record(outcome);
    listener_.result(outcome);
    return run_.outcomes.emplace_back(std::move(outcome));
  }

  // A profile that stands in for the device's answers may have been measured on it.
  std::vector<cpu::MatrixUnit> matrix_units(const diagnosis::Group& finished) const {
    if (const auto& assumed = options_.device.assumed_caps) {
      cpu::Profile profile = cpu::load_profile(*assumed);
      if (std::ranges::count(profile.measured_on, run_.header.device.description) != 0) {
        return std::move(profile.choices.matrix_units);
      }
    }
    return diagnosis::matrix_units_of(finished, run_.header.device.description);
  }

  // Ctrl-C here loses nothing: --resume comes back to this point.
  void diagnose() {
    diagnosis::Group finished;
    std::unordered_map<std::string_view, cases::Result*> failures;
    for (Outcome& outcome : run_.outcomes) {
      cases::Result& result = outcome.result;
      if (result.status == Status::Fail &&
          baseline_verdict(outcome) == BaselineVerdict::NewFailure) {
        failures.emplace(result.name, &result);
      } else if (result.status != Status::Pass) {
        continue;
      }
      finished.push_back({&catalogue_.cases[position_of_.at(result.name)], &result});
    }
    if (failures.empty()) return;

    const bool has_output = std::ranges::any_of(
        failures, [](const auto& failure) { return failure.second->stage == Stage::Result; });
    diagnosis::Setting setting{options_.cases.seed, has_output ? capability_table() : std::nullopt};
    setting.matrix_units = matrix_units(finished);
    const InterruptScope interrupts;
    run_.header.diagnoses = diagnosis::diagnose(finished, setting, interrupted);
    for (const Diagnosis& found : run_.header.diagnoses) {
      for (const std::string& name : found.cases) {
        std::ranges::copy(found.matches, std::back_inserter(failures.at(name)->matches));
      }
    }
  }

  // None if the device will not say, or says what no table can hold.
  std::optional<caps::Table> capability_table() const try {
    if (catalogue_.trouble) return std::nullopt;
    const std::optional<std::string>& known = run_.header.capabilities;
    return read_capabilities(known ? *known : Worker(options_).capabilities_as_json());
  } catch (const Unavailable&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }

  using Clock = std::chrono::steady_clock;

  const RunOptions& options_;
  const std::optional<Fuzzing>& fuzzing_ = options_.selection.fuzzing;
  std::optional<std::chrono::time_point<Clock, std::chrono::duration<double>>> deadline_;
  const bool is_driver_ = !devices::is_cpu(options_.device.name);
  bool is_stopping_ = false;
  Listener& listener_;
  Baseline baseline_;
  std::vector<std::string> skip_patterns_;
  Catalogue catalogue_;
  std::unordered_map<std::string_view, std::size_t> position_of_;
  Run run_;
  std::optional<Journal> journal_;
  BufferBudget budget_;
};

using Trait = std::pair<std::string, std::string>;

// From the likeliest slip to the catch-all, so that a message names the cause.
std::vector<Trait> traits_of(const Header& header) {
  RunOptions options = header.options;
  std::vector<std::string> patterns = options.selection.patterns;
  std::sort(patterns.begin(), patterns.end());
  const auto profile = header.device.details.find("profile_digest");
  std::vector<Trait> traits = {
      {"device", header.device.name},
      {"device", header.device.description},
      {"driver", header.device.driver},
      {"profile digest", profile != header.device.details.end() ? profile->second : "none"},
      {"patterns", patterns.empty() ? "none" : quote_command(patterns)},
      {"level", std::string(name(options.selection.level))},
  };
  for (const Option& option : options_of(options)) {
    if (option.bearing != Bearing::DecidesResults) continue;
    const bool is_flag = std::holds_alternative<bool*>(option.target);
    traits.emplace_back(option.noun, value_of(option).value_or(is_flag ? "off" : "none"));
  }
  traits.insert(traits.end(), {{"shard count", std::to_string(options.selection.shard.count)},
                               {"tilecheck version", header.tool_version},
                               {"case digest", header.case_digest}});
  return traits;
}

}  // namespace

std::vector<std::string> not_executed(const Run& run) {
  std::vector<bool> executed(run.advertised.size());
  for (const Outcome& outcome : run.outcomes) {
    for (const std::uint32_t place : outcome.advertised) {
      if (place < executed.size()) executed[place] = true;
    }
  }
  std::vector<std::string> left;
  for (std::size_t place = 0; place < executed.size(); ++place) {
    if (!executed[place]) left.push_back(run.advertised[place]);
  }
  return left;
}

std::optional<std::string> first_difference(const Header& found, const Header& wanted) {
  const std::vector<Trait> ours = traits_of(found);
  const std::vector<Trait> theirs = traits_of(wanted);
  const auto [our, their] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
  if (our == ours.end()) return std::nullopt;
  return fmt::format("{} {}, not {}", our->first, our->second, their->second);
}

Run execute(const RunOptions& options, const std::string& command, Listener& listener) {
  if (options.resume && !options.out) throw InputError("--resume needs --out DIR");
  if (options.sync && !options.out) throw InputError("--sync needs --out DIR");
  return Session(options, command, listener).execute();
}

}  // namespace tilecheck::runner
