#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runner/log_file.h"
#include "runner/run.h"
#include "support/output.h"

// The folder of --out. docs/formats.md lists its files.
namespace tilecheck::runner {

bool holds_run(const std::filesystem::path& folder);

// The files that a run keeps there, apart from its failures, which are for people to use.
std::vector<std::filesystem::path> records_of_run(const std::filesystem::path& folder);
std::filesystem::path failures_of_run(const std::filesystem::path& folder);

// Reads a run, finished or not, without the buffers of its evidence. Throws InputError.
Run read_run(const std::filesystem::path& folder);

// Writes a run as it goes, so that it can be resumed from any moment.
class Journal {
 public:
  // Starts a folder for `run`, which has no outcomes yet. With --resume, a folder that holds the
  // same run gives `run` the outcomes that it has. Throws InputError if it holds any other.
  explicit Journal(Run& run);

  // The cases that were under way when an earlier attempt stopped.
  const std::vector<std::string>& cut_short() const { return cut_short_; }

  void starting(const std::string& name);
  void record(const Outcome& outcome);
  // Writes the run again as it now stands, and the files that sum it up. Each is replaced whole.
  void finish(const Run& run);

 private:
  void resume(Run& run);
  void commit(OutputFile& file) const;
  void replace(std::string_view name, std::string_view text) const;
  void replace_results(const Run& run) const;

  std::filesystem::path folder_;
  bool sync_;
  std::optional<LogFile> started_;  // Holding it open keeps other runs out of the folder.
  std::optional<LogFile> results_;
  std::optional<LogFile> evidence_;
  std::vector<std::string> cut_short_;
};

}  // namespace tilecheck::runner
