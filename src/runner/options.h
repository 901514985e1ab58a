#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/framework/case.h"
#include "cases/framework/run_case.h"
#include "devices/open.h"
#include "support/option.h"

namespace tilecheck::runner {

struct Shard {
  static constexpr unsigned kMost = 10000;

  unsigned index = 1;  // From 1.
  unsigned count = 1;
};

// The random kernels of the run's seed, from the first on.
struct Fuzzing {
  static constexpr unsigned kMost = 1'000'000;

  unsigned count = kMost;  // Of all shards together.
  std::optional<double> seconds;
  // A kernel is skipped if its title would have all the words of one of these.
  std::vector<std::vector<std::string>> avoided;
};

struct Selection {
  std::vector<std::string> patterns;  // None is every case of the level.
  cases::Level level = cases::Level::Quick;
  Shard shard;
  std::optional<Fuzzing> fuzzing;  // It selects in place of the patterns and the level.
};

struct RunOptions {
  devices::DeviceOptions device;  // Its threads are the budget of the whole run.
  Selection selection;
  cases::CaseOptions cases;
  unsigned repeat = 1;
  double timeout_seconds = 60;
  bool in_process = false;
  bool fail_fast = false;
  std::optional<std::string> skips;
  std::optional<std::string> baseline;
  std::optional<std::string> out;
  bool resume = false;
  bool sync = false;
};

// "quick" or "full". Parsing throws InputError.
std::string_view name(cases::Level level);
cases::Level parse_level(std::string_view text);

// These point into their argument. The patterns, --level and --shard:
Options options_of(Selection& selection);
// --seed and --wave:
Options options_of(cases::CaseOptions& options);
Option compile_only_option(cases::CaseOptions& options);
// All of a run's but the selection's:
Options options_of(RunOptions& options);

// The options that give these results of a case, as a user would type them.
std::vector<std::string> result_arguments(RunOptions options);
// Those that a case with this status needs besides: it may end within a command's default limit.
std::vector<std::string> timeout_arguments(const RunOptions& options, cases::Status status);

// One line for this platform's shell.
std::string quote_command(const std::vector<std::string>& words);
std::string rerun_command(std::string_view program, std::string_view case_name,
                          const RunOptions& options, cases::Status status);

}  // namespace tilecheck::runner
