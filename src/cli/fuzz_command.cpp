#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>

#include "cli/commands.h"
#include "cli/run_options.h"
#include "cli/supervision.h"
#include "devices/options.h"
#include "random/random_cases.h"
#include "random/shrink/subject.h"
#include "report/summary.h"
#include "report/text.h"
#include "reproducer/reproducer.h"
#include "runner/findings.h"
#include "runner/interrupt.h"
#include "support/choices.h"
#include "support/files.h"
#include "support/printable.h"

namespace tilecheck::cli {
namespace {

namespace fs = std::filesystem;
using runner::RunOptions;

constexpr unsigned kUsualCount = 1000;
constexpr std::uint64_t kMostMuteBytes = 1 << 20;

struct FuzzOptions {
  RunOptions run;
  std::optional<unsigned> count;
  double seconds = 0;
  std::optional<std::string> mute_file;
  std::vector<std::vector<std::string>> avoided;
  runner::Triage triage;
};

void print_note(const std::string& text) {
  std::fflush(stdout);
  fmt::print(stderr, "note: {}\n", printable(text));
}

// A whole random kernel says little, so failures are told only when they are shrunk.
class Progress final : public runner::Listener {
 public:
  void note(const std::string& text) override { print_note(text); }
  void begin(const runner::Run& run) override {
    fmt::print("{}\nRandom kernels of seed {}\n", printable(report::describe_device(run.header)),
               run.header.options.cases.seed);
    std::fflush(stdout);
  }
  void result(const runner::Outcome& outcome) override { tally_.add(outcome); }
  void running() override {}
  void tick() override {
    if (Clock::now() - last_ < std::chrono::seconds(10)) return;
    last_ = Clock::now();
    fmt::print(stderr, "{} so far, {} failed\n", report::counted(tally_.total(), "kernel"),
               tally_.failed);
  }

 private:
  using Clock = std::chrono::steady_clock;

  runner::Tally tally_;
  Clock::time_point last_ = Clock::now();
};

std::vector<std::string> read_patterns(const std::string& file) {
  std::vector<std::string> patterns;
  for (std::string line : report::lines_of(with_line_feeds(read_text_file(file, kMostMuteBytes)))) {
    // A driver's message may have "#3" in it, so a comment's sign stands alone.
    std::ranges::replace(line, '\t', ' ');
    line.resize(std::min(line.size(), line.find(" # ")));
    line.erase(line.find_last_not_of(' ') + 1);
    line.erase(0, line.find_first_not_of(' '));
    if (!line.empty() && !line.starts_with('#')) patterns.push_back(std::move(line));
  }
  return patterns;
}

// "e5m2,thread+branch"
std::vector<std::vector<std::string>> parse_avoided(const std::string& text) {
  const std::vector<std::string> known = random::title_words();
  std::vector<std::vector<std::string>> avoided(1);
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(",+", start), text.size());
    const std::string& word = avoided.back().emplace_back(text, start, end - start);
    if (std::ranges::count(known, word) == 0) throw InputError(unknown_choice("word", word, known));
    if (text[end] == ',') avoided.emplace_back();
    start = end + 1;
  }
  return avoided;
}

// Says where it is, or why it is not.
std::string keep(const runner::Finding& finding, RunOptions options) try {
  const fs::path folder = fs::path(*options.out) / "findings" / finding.name;
  // A full disk leaves an empty folder.
  if (options.resume && fs::exists(folder / "README.md"))
    return folder.string() + ", as it was before --resume";
  const reproducer::Request request{finding.name, options};
  worker::Launch launch{.arguments =
                            arguments_of(devices::options_of(options.device), Bearing::SetsUp)};
  launch.arguments.insert(launch.arguments.begin(), {"export", kWorkerFlag, finding.name, "unused",
                                                     "--seed", std::to_string(options.cases.seed)});
  if (options.in_process) launch.in_process = [&] { return reproducer::make_service(request); };
  write(reproducer::make(request, finding.shrunk, launch, Supervision{}.patience()), folder);
  return folder.string();
} catch (const Unavailable& error) {
  return fmt::format("Not exported: {}", error.what());
} catch (const InputError& error) {
  return fmt::format("Not exported: {}", error.what());
}

void print_findings(const runner::Findings& findings, const RunOptions& options) {
  // What was shrunk before Ctrl-C is still exported, unless a second one ends the program.
  std::optional<runner::InterruptScope> interrupts;
  if (!runner::interrupted()) interrupts.emplace();
  for (const auto& [title, failures, smallest] : findings.groups) {
    fmt::print("\n{}. {}\n", report::counted(failures, "failure"), one_line(title));
    for (const runner::Finding& finding : smallest) {
      const runner::Shrunk& shrunk = finding.shrunk;
      fmt::print("  {} [{}]: {} of {} statements left{}\n    {}\n", finding.name,
                 shrunk.remnant.types, shrunk.remnant.statements, shrunk.statements_before,
                 shrunk.is_finished ? "" : " when time ran out",
                 one_line(shrunk.outcome.result.reason));
      if (!options.out) continue;
      std::fflush(stdout);
      const bool must_stop = interrupts && runner::interrupted();
      fmt::print("    {}\n",
                 must_stop ? "Not exported: interrupted" : one_line(keep(finding, options)));
    }
  }
  if (!findings.groups.empty()) fmt::print("\n");
  if (!findings.groups.empty() && !options.out) {
    fmt::print("Add --out DIR to keep the shrunk kernels, or export one by its name.\n");
  }
  if (findings.muted > 0) fmt::print("{} muted.\n", report::counted(findings.muted, "failure"));
}

void print_not_shrunk(const runner::Findings& findings) {
  if (findings.not_shrunk.empty()) return;
  fmt::print(
      "{} not shrunk, such as {}. {}.\n", report::counted(findings.not_shrunk.size(), "failure"),
      findings.not_shrunk.front(),
      runner::interrupted() ? "`export` shrinks one by its name" : "--shrink N shrinks more");
}

ExitCode fuzz(FuzzOptions options) {
  RunOptions& run_options = options.run;
  if (devices::needs_dxil(run_options.device.name)) run_options.device.through_dxc = true;
  if (options.count && options.seconds > 0) throw InputError("give --count or --time, not both");
  if (run_options.resume && options.seconds > 0)
    throw InputError("--resume needs --count, not --time");
  // The run would stop at a muted failure, and pass.
  if (options.mute_file && run_options.fail_fast) {
    throw InputError(
        "give --mute or --fail-fast, not both: a failure's title is known only after the run");
  }
  if (options.mute_file) options.triage.muted = read_patterns(*options.mute_file);
  runner::Selection& selection = run_options.selection;
  selection.patterns = {fmt::format("{}.s{}.*", random::kFamily, run_options.cases.seed)};
  selection.fuzzing = options.seconds > 0 ? runner::Fuzzing{.seconds = options.seconds}
                                          : runner::Fuzzing{options.count.value_or(kUsualCount)};
  selection.fuzzing->avoided = options.avoided;
  std::vector<std::string> typed = own_arguments();
  typed.insert(typed.begin(), "tilecheck");

  Progress progress;
  const runner::Run run = runner::execute(run_options, runner::quote_command(typed), progress);
  const runner::Tally tally = runner::tally(run.outcomes);
  if (tally.failed > 0 && !runner::interrupted())
    print_note(fmt::format("{} failed; shrinking", report::counted(tally.failed, "kernel")));
  const runner::Findings findings = triage(run, options.triage, print_note);
  print_findings(findings, run_options);
  print_not_shrunk(findings);
  fmt::print("{}", printable(report::summarise_skips(run, report::Length::Short)));
  if (const auto warning = report::caveat(run.header)) fmt::print("{}\n", printable(*warning));
  for (const std::string& line : report::incompleteness(run)) fmt::print("{}\n", line);
  fmt::print("{}\n", runner::describe(tally));
  runner::pass_on_interrupt();
  return tally.unexpected > findings.muted ? ExitCode::Failure : exit_code_of_coverage(run);
}

}  // namespace

Command fuzz_command() {
  const auto options = std::make_shared<FuzzOptions>();
  Command command{
      .name = "fuzz",
      .summary = "Run random kernels on a device, and shrink those that fail",
      .examples = R"(tilecheck fuzz --device vulkan --time 600 --out hunt
                     tilecheck fuzz --compiler dxc --count 5000 --seed 2 --mute known.txt)",
      .options = {from_one_to(
                      runner::Fuzzing::kMost,
                      {"--count", "N", "Run this many kernels (default: 1000)", &options->count}),
                  above_zero({"--time", "SECONDS", "Run kernels for this long, and then shrink",
                              &options->seconds}),
                  {"--shrink", "N", "Shrink at most this many failures (default: 20)",
                   &options->triage.most_shrunk},
                  shrink_time_option(options->triage.seconds_for_each),
                  {"--mute", "FILE", "Expect the findings whose titles start as a listed pattern",
                   &options->mute_file},
                  {"--avoid", "WORDS",
                   "Skip the kernels that have these, such as e5m2,thread+branch",
                   [options](const std::string& text) { options->avoided = parse_avoided(text); }}},
      .run = [options] { return fuzz(*options); }};
  use_every_core(options->run.device);
  add_options(command, runner::options_of(options->run.selection));
  add_options(command, runner::options_of(options->run));
  for (const char* name : {"GLOB", "--level", "--baseline", "--skips"})
    remove_option(command, name);
  std::ranges::find(command.options, "--seed", &Option::name)->help =
      "Choose the kernels (default: 1)";
  std::ranges::find(command.options, "--wave", &Option::name)->help =
      "Use this wave size only (default: one of the device's for each kernel)";
  return command;
}

}  // namespace tilecheck::cli
