#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "diagnosis/diagnose.h"
#include "job/device.h"
#include "runner/options.h"
#include "runner/outcome.h"

namespace tilecheck::runner {

using diagnosis::Diagnosis;

// What run.json holds.
struct Header {
  std::string tool_version;
  std::string command;  // As it was typed.
  std::string started;  // ISO 8601, in UTC.
  job::DeviceInfo device;
  std::optional<std::string> capabilities;  // As JSON; none if the device would not say.
  RunOptions options;
  std::size_t case_count = 0;  // Of this shard.
  std::string case_digest;     // Of the names of every shard's cases.
  std::vector<Diagnosis> diagnoses;
};

// A run, whole or partial, in memory.
struct Run {
  Header header;
  std::vector<Outcome> outcomes;
  std::vector<std::string> advertised;  // The device's native configurations, in words.

  // Of a run that was read back.
  std::string name;  // Its folder.
  unsigned shards_merged = 1;
  std::vector<std::string> gaps;  // A sentence for each shard that is missing or unfinished.
};

inline bool unfinished(const Run& run) {
  return run.outcomes.size() < run.header.case_count;
}

// Those that no case executed.
std::vector<std::string> not_executed(const Run& run);

// The first thing that keeps two runs from being parts of one, such as "seed 2, not 1". Shard
// numbers are not compared, nor what differs between machines of one kind.
std::optional<std::string> first_difference(const Header& found, const Header& wanted);

// Follows a run. It is called from one thread at a time.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void note(const std::string& text) = 0;
  virtual void begin(const Run& run) = 0;
  virtual void result(const Outcome& outcome) = 0;
  // The results so far came from an earlier attempt or a skip list; what follows takes time.
  virtual void running() = 0;
  // Several times a second, even while a case hangs.
  virtual void tick() = 0;
};

// Does all of `tilecheck run` but the printing. After an interrupt, or with --fail-fast, the run
// has fewer outcomes than cases. Throws InputError or Unavailable.
Run execute(const RunOptions& options, const std::string& command, Listener& listener);

}  // namespace tilecheck::runner
