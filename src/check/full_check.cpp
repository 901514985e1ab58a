#include "check/full_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "check/acceptance.h"
#include "check/reach.h"
#include "check/tally.h"
#include "support/error.h"
#include "worker/stage.h"

namespace tilecheck::check {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kBetweenReports{100};

// An execution under every check and a variation.
struct Trial {
  const OpenChoice* choice = nullptr;
  const Variation* variation = nullptr;

  // The lock guards these while it runs.
  std::vector<Finding> findings;
  std::vector<Party> waves;
  bool has_ended = false;

  Trace trace;
  std::optional<std::vector<job::Buffer>> outputs;  // Only if they differ from the first run's.
  std::optional<std::string> failure;
  std::optional<std::string> refusal;
};

// Calls `report` at most once in kBetweenReports.
std::function<void(const Checker&)> now_and_then(std::function<void(const Checker&)> report) {
  return [report = std::move(report),
          due = Clock::now() + kBetweenReports](const Checker& checker) mutable {
    if (Clock::now() < due) return;
    report(checker);
    due = Clock::now() + kBetweenReports;
  };
}

class Review {
 public:
  Review(const job::Job& job, const FullCheck& setup)
      : job_(job), setup_(setup), profile_(cpu::load_profile("reference")) {
    profile_.choices = setup.choices;
    rules_.accepted_kinds = setup.accepted_kinds;
    for (const job::Shader* shader : shaders_of(job)) {
      rules_.allowed_sizes[shader] = allowed_wave_sizes(*shader, profile_);
    }
    for (const job::Step& step : job.steps) {
      if (const auto* dispatch = std::get_if<job::Dispatch>(&step))
        rules_.chosen_size = dispatch->wave_size;
    }
  }

  job::Execution run() && {
    bool has_relied_on_waves = false;
    job::Execution execution = run_first(has_relied_on_waves);
    const CheckedRun run{profile_, job_, execution.buffers, first_findings_, first_trace_};
    const std::vector<OpenChoice> choices = open_choices(run, has_relied_on_waves);
    for (const OpenChoice& choice : choices) {
      for (const Variation& variation : choice.variations) {
        if (choice.changes_paths) trials_.push_back({&choice, &variation});
      }
    }
    if (std::ranges::none_of(
            trials_, [](const Trial& trial) { return trial.variation->wave_size.has_value(); })) {
      extend_to_every_size();
    }
    publish();
    run_trials(run);

    std::vector<const Trace*> traces = {&first_trace_};
    for (const Trial& trial : trials_) traces.push_back(&trial.trace);
    settled_ = find_unreached(job_, traces);
    publish();
    if (std::ranges::any_of(first_trace_.wave_sizes, is_common_wave_size)) {
      compare_outputs(run, choices);
    } else {
      std::vector<job::Buffer> outputs = execution.buffers;
      rest_on_a_common_size(outputs);
      compare_outputs({profile_, job_, outputs, first_findings_, first_trace_}, choices);
    }
    publish();
    return execution;
  }

 private:
  job::Execution run_first(bool& has_relied_on_waves) {
    Checker checker(
        {.converted = setup_.converted, .pulse = now_and_then([this](const Checker& running) {
                                          first_findings_ = running.findings();
                                          publish(running.waves());
                                        })});
    try {
      job::Execution execution = setup_.run_first(checker);
      first_findings_ = checker.findings();
      first_trace_ = checker.trace();
      has_relied_on_waves = checker.has_relied_on_waves();
      return execution;
    } catch (const std::runtime_error&) {
      // They may say why: a stray index or layout is often a value that was never written.
      first_findings_ = checker.findings();
      if (!first_findings_.empty() || has_published_) publish();
      throw;
    }
  }

  // No size can make a difference, so the first run stands for all.
  void extend_to_every_size() {
    for (Finding& finding : first_findings_) {
      if (finding.party.shader == nullptr) continue;
      const std::vector<std::uint32_t>& allowed = rules_.allowed_sizes.at(finding.party.shader);
      if (!allowed.empty()) finding.wave_sizes = allowed;
    }
  }

  void publish(std::vector<Party> waves = {}) {
    Tally tally(rules_);
    tally.add(first_findings_);
    {
      const std::lock_guard lock(mutex_);
      for (const Trial& trial : trials_) {
        tally.add(trial.findings,
                  trial.variation->wave_size ? "" : "with accumulator " + trial.variation->name);
        waves.insert(waves.end(), trial.waves.begin(), trial.waves.end());
      }
    }
    tally.add_as_they_are(settled_);
    has_published_ = true;
    setup_.progress({tally.findings(), notes_, std::move(waves)});
  }

  // A loop that steps by a share of the wave size may never end at another size. Sizes are at most
  // 32 times apart, and a group's work may grow with the square of that.
  std::uint64_t turns_allowed() const { return 1024 * first_trace_.most_turns + (1U << 22); }

  void run_trial(const CheckedRun& run, Trial& trial) {
    auto report = now_and_then([&](const Checker& running) {
      const std::lock_guard lock(mutex_);
      trial.findings = running.findings();
      trial.waves = running.waves();
    });
    Checker checker({.converted = setup_.converted, .pulse = [&](const Checker& running) {
                       if (running.trace().most_turns > turns_allowed()) {
                         const Party wave = running.waves().front();
                         throw InputError(
                             fmt::format("it does not end: it stays in {}{}", describe(wave),
                                         wave.source ? ", " + place_of(wave, "") : ""));
                       }
                       report(running);
                     }});
    try {
      std::vector<job::Buffer> outputs = execute(run, *trial.variation, 1, &checker);
      if (!std::ranges::equal(outputs, run.outputs, {}, &job::Buffer::bytes, &job::Buffer::bytes)) {
        trial.outputs = std::move(outputs);
      }
    } catch (const job::Declined& declined) {
      trial.refusal = declined.what();
    } catch (const job::DeviceFailure& failure) {
      trial.failure = failure.what();
    } catch (const InputError& error) {
      trial.failure = error.what();
    }
    trial.trace = checker.trace();
    const std::lock_guard lock(mutex_);
    trial.findings = checker.findings();
    trial.waves.clear();
    trial.has_ended = true;
  }

  // The stage starts again whenever a trial ends, so that each has the whole time limit.
  void run_trials(const CheckedRun& run) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(std::max(setup_.threads, 1U), trials_.size()));
    for (std::future<void>& worker : workers) {
      worker = std::async(std::launch::async, [&] {
        for (std::size_t i = next++; i < trials_.size(); i = next++) run_trial(run, trials_[i]);
      });
    }
    std::optional<InStage> stage;
    std::string announced;
    for (std::future<void>& worker : workers) {
      for (bool is_due = false;; is_due = true) {
        if (std::string clause = trials_left(); clause != announced) {
          stage.reset();
          stage.emplace(Stage::Dispatch, announced = std::move(clause));
        }
        if (is_due) publish();
        if (worker.wait_for(kBetweenReports) == std::future_status::ready) break;
      }
      worker.get();
    }
  }

  std::string trials_left() {
    const std::lock_guard lock(mutex_);
    std::string names;
    for (const Trial& trial : trials_) {
      if (!trial.has_ended) names += (names.empty() ? " with " : ", ") + trial.variation->name;
    }
    return "checking the shader" + names;
  }

  // After such an error, that the output differs is no news.
  bool has_error(std::span<const Finding> findings, std::initializer_list<Kind> kinds = {}) const {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.severity == Severity::Error &&
             (kinds.size() == 0 || std::ranges::count(kinds, finding.kind) != 0) &&
             acceptance_of(finding, rules_.accepted_kinds) == Acceptance::None;
    });
  }

  // Outputs are compared with those at a common wave size. If the device chose a rare one, the
  // first run therefore changes places with a trial.
  void rest_on_a_common_size(std::vector<job::Buffer>& outputs) {
    const auto common = std::ranges::find_if(trials_, [](const Trial& trial) {
      return is_common_wave_size(trial.variation->wave_size.value_or(0)) && !trial.failure &&
             !trial.refusal;
    });
    const std::vector<std::uint32_t>& sizes = first_trace_.wave_sizes;
    if (common == trials_.end() || rules_.chosen_size) return;
    if (common->outputs) {
      for (Trial& trial : trials_) {
        if (!trial.outputs) trial.outputs = outputs;
      }
      outputs.swap(*common->outputs);
    }
    stand_in_ = {fmt::format("wave size {}", sizes.front()), profile_.choices, {}, sizes.front()};
    common->variation = &stand_in_;
    std::swap(first_findings_, common->findings);
    std::swap(first_trace_, common->trace);
  }

  void compare_outputs(const CheckedRun& run, const std::vector<OpenChoice>& choices) {
    Portability portability(run, setup_.threads);
    const bool is_undefined =
        has_error(run.findings, {Kind::DivergentOperation, Kind::NonUniformOperand,
                                 Kind::UninitializedRead, Kind::InactiveLane});
    for (const OpenChoice& choice : choices) {
      if (choice.changes_paths || is_undefined) continue;
      for (const Variation& variation : choice.variations) portability.try_out(choice, variation);
    }
    for (Trial& trial : trials_) {
      const Variation& variation = *trial.variation;
      if (trial.refusal) {
        notes_.push_back(fmt::format("not checked with {}: {}", variation.name, *trial.refusal));
      } else if (trial.failure) {
        portability.add(*trial.choice, variation, *trial.failure);
      } else if (trial.outputs && !is_undefined && !has_error(trial.findings)) {
        portability.add(*trial.choice, variation, *std::exchange(trial.outputs, {}));
      }
    }
    const auto [findings, notes] = std::move(portability).judge(setup_.judge_rounding);
    settled_.insert(settled_.begin(), findings.begin(), findings.end());
    notes_.insert(notes_.end(), notes.begin(), notes.end());
  }

  const job::Job& job_;
  const FullCheck& setup_;
  cpu::Profile profile_;
  Tally::Rules rules_;
  std::vector<Finding> first_findings_;
  Trace first_trace_;
  std::mutex mutex_;
  std::vector<Trial> trials_;
  Variation stand_in_;  // For the first run, once it has changed places.
  std::vector<Finding> settled_;
  std::vector<std::string> notes_;
  bool has_published_ = false;
};

}  // namespace

job::Execution check_fully(const job::Job& job, const FullCheck& setup) {
  return Review(job, setup).run();
}

}  // namespace tilecheck::check
