#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "caps/capabilities.h"
#include "random/shrink/edit.h"
#include "runner/options.h"
#include "runner/outcome.h"
#include "worker/supervisor.h"

namespace tilecheck::runner {

struct MeasuredProfile;

// A device in a process of its own, or with --in-process in this one. The process starts on first
// use, and again after it has died, and must stay on one thread. Any method throws InputError or
// Unavailable if the device cannot be opened. All but `run` throw worker::NoAnswer.
class Worker {
 public:
  explicit Worker(RunOptions options, const std::atomic<bool>* stop = nullptr);

  // This one opens no device.
  std::vector<job::DeviceInfo> drivers() const;

  job::DeviceInfo info();
  std::vector<caps::Configuration> advertised();
  std::string capabilities_as_text();
  std::string capabilities_as_json();
  std::string capabilities_as_profile();
  MeasuredProfile measure(std::uint64_t fresh_results);

  // Before `show` and `run`. The cases are then those of random::catalogue(advertised), and
  // every other random kernel.
  void use_catalogue(std::span<const caps::Configuration> advertised);
  std::string show(const std::string& name);
  // Edits cut the case down. `examine` must have found them legal.
  Outcome run(const std::string& name, const std::optional<random::Edits>& edits = {});
  // As `run`. If a driver fails a draw, the reason also says whether it can draw at all.
  Outcome run(const cases::Case& test);
  // Why a failure in this stage may not be the shader's: the driver fails a draw with no LinAlg.
  // It is not asked again once it has.
  std::optional<std::string> trouble_with_draws(program::ShaderStage stage);
  random::Remnant examine(const std::string& name, const random::Edits& edits);

 private:
  void start();
  // For all but a case.
  worker::Patience patience() const;
  worker::Message ask(worker::Message request);

  RunOptions options_;
  worker::Supervisor supervisor_;
  std::optional<std::vector<caps::Configuration>> advertised_;
  job::DeviceInfo info_;
  std::set<program::ShaderStage> broken_stages_;
};

// A device's cases.
struct Catalogue {
  std::vector<caps::Configuration> advertised;
  std::vector<cases::Case> cases;
  // Why there are no `advertised.` cases, if the device would not give its configurations.
  std::optional<std::string> trouble;
};

// Given patterns, it may lack the families that none of them can match.
Catalogue load_catalogue(Worker& worker, std::span<const std::string> patterns = {});
// It has every family, and the random kernels that the patterns name.
Catalogue load_whole_catalogue(Worker& worker, std::span<const std::string> patterns);

}  // namespace tilecheck::runner
