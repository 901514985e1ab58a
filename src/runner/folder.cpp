#include "runner/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "runner/formats.h"
#include "runner/lists.h"
#include "support/error.h"
#include "support/files.h"
#include "support/line_reader.h"
#include "support/printable.h"
#include "worker/message.h"

namespace tilecheck::runner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeader = "run.json";
constexpr std::string_view kResults = "results.jsonl";
constexpr std::string_view kFailures = "failures.csv";
constexpr std::string_view kAdvertised = "advertised.txt";
constexpr std::string_view kNotExecuted = "not-executed.txt";
constexpr std::string_view kEvidence = "evidence.bin";
constexpr std::string_view kStarted = "started.txt";

constexpr std::uint64_t kLargestFile = std::uint64_t{1} << 30;

bool has(const fs::path& folder, std::string_view name) {
  std::error_code missing;
  return fs::is_regular_file(folder / name, missing);
}

std::string read_if_there(const fs::path& folder, std::string_view name) {
  return has(folder, name) ? read_text_file(folder / name, kLargestFile) : "";
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view& line = lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

// Line by line, as the file may be hundreds of megabytes.
std::vector<Outcome> read_outcomes(const fs::path& folder, std::size_t case_count) {
  constexpr std::size_t kShortestLine = 28;
  if (!has(folder, kResults)) return {};
  const fs::path path = folder / kResults;
  std::vector<Outcome> outcomes;
  std::set<std::string> names;
  LineReader lines(path, kLargestFile);
  outcomes.reserve(std::min<std::uint64_t>(case_count, fs::file_size(path) / kShortestLine));
  for (std::size_t number = 1; const auto line = lines.next(); ++number) {
    if (line->empty()) continue;
    try {
      Outcome outcome = read_outcome(*line);
      const std::string& name = outcome.result.name;
      if (!names.insert(name).second) throw InputError(name + " has a result already");
      outcome.parameters.shrink_to_fit();
      outcomes.push_back(std::move(outcome));
    } catch (const InputError& error) {
      if (!lines.line_had_an_end()) break;  // It was cut off while it was written.
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
  return outcomes;
}

// Gives the outcomes their buffers back, and the size of the file's sound part. Buffers only serve
// the diagnosis, so a damaged record is dropped with all that follows it.
std::uint64_t restore_buffers(const fs::path& folder, std::vector<Outcome>& outcomes) {
  const Bytes file = read_file(folder / kEvidence, kLargestFile);
  std::string_view rest(reinterpret_cast<const char*>(file.data()), file.size());
  std::map<std::string, std::vector<Bytes>> buffers;
  std::uint64_t sound = 0;
  try {
    while (const std::optional<worker::Message> record = worker::take_message(rest)) {
      buffers[record->front()] = worker::buffers_of(std::span(*record).subspan(1));
      sound = file.size() - rest.size();
    }
  } catch (const InputError&) {
    rest = {};
  }
  for (Outcome& outcome : outcomes) {
    auto& evidence = outcome.result.evidence;
    if (evidence) evidence->buffers = std::move(buffers[outcome.result.name]);
  }
  return sound;
}

// One machine goes on where it stopped, so more must agree than between shards.
std::optional<std::string> obstacle_to_resuming(const Run& found, const Run& wanted) {
  if (auto difference = first_difference(found.header, wanted.header)) return difference;
  const unsigned shard = found.header.options.selection.shard.index;
  if (const unsigned other = wanted.header.options.selection.shard.index; shard != other) {
    return fmt::format("shard {}, not {}", shard, other);
  }
  if (found.header.device.details != wanted.header.device.details) {
    return "another compiler or library behind the device";
  }
  if (found.header.capabilities != wanted.header.capabilities) return "other capabilities";
  return std::nullopt;
}

bool failures_are_the_baseline(const RunOptions& options) {
  std::error_code missing;
  return options.baseline &&
         fs::equivalent(*options.baseline, fs::path(*options.out) / kFailures, missing);
}

void guard_inputs(const RunOptions& options) {
  FileGuard guard;
  const fs::path folder = *options.out;
  for (const fs::path& file : records_of_run(folder)) guard.writes(file, "--out");
  guard.writes(folder / kFailures, "--out");
  if (options.baseline && !failures_are_the_baseline(options)) {
    guard.reads(*options.baseline, "the baseline");
  }
  if (options.skips) guard.reads(*options.skips, "the skip list");
  for (const std::string& file : devices::profile_files(options.device)) {
    guard.reads(file, "a profile");
  }
}

}  // namespace

bool holds_run(const fs::path& folder) {
  return has(folder, kHeader);
}

std::vector<fs::path> records_of_run(const fs::path& folder) {
  return {folder / kHeader,      folder / kResults,  folder / kAdvertised,
          folder / kNotExecuted, folder / kEvidence, folder / kStarted};
}

fs::path failures_of_run(const fs::path& folder) {
  return folder / kFailures;
}

Run read_run(const fs::path& folder) {
  Run run{.name = one_line(folder.string())};
  const std::string header = read_text_file(folder / kHeader, kLargestFile);
  try {
    run.header = read_header(header);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", (folder / kHeader).string(), error.what()));
  }
  run.outcomes = read_outcomes(folder, run.header.case_count);
  const std::string advertised = read_if_there(folder, kAdvertised);
  for (const std::string_view line : lines_of(advertised)) run.advertised.emplace_back(line);
  return run;
}

Journal::Journal(Run& run) : folder_(*run.header.options.out), sync_(run.header.options.sync) {
  const auto refuse_to_overwrite = [&] {
    if (run.header.options.resume && holds_run(folder_)) return;
    if (holds_run(folder_)) {
      throw InputError(
          fmt::format("{} already holds a run; add --resume to finish it, or choose another folder",
                      folder_.string()));
    }
    for (const std::string_view name : {kResults, kFailures, kNotExecuted, kEvidence}) {
      if (!has(folder_, name)) continue;
      throw InputError(
          fmt::format("{} would be overwritten; choose another folder", (folder_ / name).string()));
    }
  };
  guard_inputs(run.header.options);
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) {
    throw Unavailable(
        fmt::format("cannot make the folder {}: {}", folder_.string(), error.message()));
  }
  // Before the lock, so that a refusal leaves no trace; and under it, where no one can race us.
  refuse_to_overwrite();
  const bool was_unfinished = has(folder_, kStarted);
  started_.emplace(folder_ / kStarted);
  try {
    refuse_to_overwrite();
    if (holds_run(folder_)) resume(run);
  } catch (const InputError&) {
    started_.reset();
    if (!was_unfinished) fs::remove(folder_ / kStarted, error);
    throw;
  }

  replace(kAdvertised, joined(run.advertised));
  replace(kHeader, write_header(run.header, std::nullopt));
  replace_results(run);
  results_.emplace(folder_ / kResults);
  evidence_.emplace(folder_ / kEvidence);
  evidence_->truncate(restore_buffers(folder_, run.outcomes));
  started_->truncate(0);
}

void Journal::resume(Run& run) {
  Run found = read_run(folder_);
  // Through the file's format, so that text is compared as it was stored.
  const Run wanted{.header = read_header(write_header(run.header, std::nullopt))};
  if (const auto obstacle = obstacle_to_resuming(found, wanted)) {
    throw InputError(fmt::format("cannot resume {}: it has {}. It was started by: {}",
                                 folder_.string(), *obstacle, found.header.command));
  }
  run.header.command = found.header.command;
  run.header.started = found.header.started;
  run.outcomes = std::move(found.outcomes);

  const std::string started = read_if_there(folder_, kStarted);
  const std::vector<std::string_view> lines = lines_of(started);
  std::set<std::string_view> open(lines.begin(), lines.end());
  for (const Outcome& outcome : run.outcomes) open.erase(outcome.result.name);
  cut_short_.assign(open.begin(), open.end());
}

void Journal::commit(OutputFile& file) const {
  // Otherwise a machine that hangs soon after could keep the new name without its content.
  if (sync_) file.sync();
  file.commit();
}

void Journal::replace(std::string_view name, std::string_view text) const {
  OutputFile file(folder_ / name);
  file.write(text);
  commit(file);
}

void Journal::replace_results(const Run& run) const {
  OutputFile file(folder_ / kResults);
  for (const Outcome& outcome : run.outcomes) file.write(write_outcome(outcome) + '\n');
  commit(file);
}

void Journal::starting(const std::string& name) {
  started_->append(name + '\n');
  if (sync_) started_->sync();
}

void Journal::record(const Outcome& outcome) {
  // The buffers go first: the line is what makes a case done.
  if (const auto& evidence = outcome.result.evidence; evidence && !evidence->buffers.empty()) {
    worker::Message record = {outcome.result.name};
    worker::append_buffers(record, evidence->buffers);
    evidence_->append(worker::encode(record));
  }
  results_->append(write_outcome(outcome) + '\n');
  if (sync_) results_->sync();
}

void Journal::finish(const Run& run) {
  results_.reset();
  evidence_.reset();
  replace_results(run);
  replace(kFailures, failures_are_the_baseline(run.header.options)
                         ? update_baseline(folder_ / kFailures, run.outcomes)
                         : write_failures(run.outcomes));
  replace(kNotExecuted, joined(not_executed(run)));
  replace(kHeader, write_header(run.header, tally(run.outcomes)));
  started_.reset();
  std::error_code harmless;
  if (fs::is_empty(folder_ / kEvidence, harmless)) fs::remove(folder_ / kEvidence, harmless);
  if (!unfinished(run)) fs::remove(folder_ / kStarted, harmless);
}

}  // namespace tilecheck::runner
