// The commands that only ask: list, show, devices and caps.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "runner/selection.h"
#include "runner/service.h"
#include "runner/worker.h"
#include "support/printable.h"

namespace tilecheck::cli {
namespace {

using runner::RunOptions;

constexpr unsigned kFreshResults = 10'000;
constexpr unsigned kMostFreshResults = 10'000'000;

void note(const std::string& text) {
  fmt::print(stderr, "note: {}\n", printable(text));
}

runner::Catalogue catalogue_of(runner::Worker& worker, std::span<const std::string> patterns) {
  runner::Catalogue catalogue = runner::load_catalogue(worker, patterns);
  if (catalogue.trouble) note(*catalogue.trouble);
  return catalogue;
}

ExitCode list(const RunOptions& options) {
  runner::Worker worker(options);
  const std::vector<cases::Case> cases = catalogue_of(worker, options.selection.patterns).cases;
  const runner::Positions selected = runner::select_cases(cases, options.selection).positions;
  for (const std::size_t at : runner::take_shard(cases, selected, options.selection.shard)) {
    fmt::print("{}\n", cases[at].name);
  }
  return ExitCode::Ok;
}

ExitCode show(const RunOptions& options, const std::string& name) {
  runner::Worker worker(options);
  const runner::Catalogue catalogue = catalogue_of(worker, {&name, 1});
  const std::size_t at = runner::find_case(catalogue.cases, name);
  worker.use_catalogue(catalogue.advertised);
  fmt::print("{}", printable(worker.show(catalogue.cases[at].name)));
  return ExitCode::Ok;
}

ExitCode list_devices(const RunOptions& options) {
  std::vector<job::DeviceInfo> found = devices::list_profiles();
  try {
    const std::vector<job::DeviceInfo> drivers = runner::Worker(options).drivers();
    found.insert(found.end(), drivers.begin(), drivers.end());
  } catch (const Unavailable& failure) {
    note(fmt::format("the drivers could not be listed: {}", failure.what()));
  }
  std::size_t width = 0;
  for (const job::DeviceInfo& device : found) width = std::max(width, device.name.size());
  for (const job::DeviceInfo& device : found) {
    std::string line = fmt::format("{:{}}  {}", device.name, width, device.description);
    if (!device.driver.empty()) line += fmt::format(" ({})", device.driver);
    std::replace(line.begin(), line.end(), '\n', ' ');
    fmt::print("{}\n", line);
  }
  return ExitCode::Ok;
}

struct CapsOptions {
  bool as_json = false;
  bool measures = false;
  std::optional<unsigned> results;
};

// With --json the findings go to standard error, so that the profile can be redirected.
ExitCode print_measurement(const RunOptions& options, const CapsOptions& asked) try {
  const runner::MeasuredProfile found =
      runner::Worker(options).measure(asked.results.value_or(kFreshResults));
  for (const std::string& line : found.lines) {
    fmt::print(asked.as_json ? stderr : stdout, "{}\n", printable(line));
  }
  if (asked.as_json) fmt::print("{}", found.text);
  return found.fits ? ExitCode::Ok : ExitCode::Failure;
} catch (const worker::NoAnswer& failure) {
  throw Unavailable(fmt::format("the device could not be measured: {}", failure.what()));
}

ExitCode print_caps(const RunOptions& options, const CapsOptions& asked) try {
  if (asked.measures) return print_measurement(options, asked);
  if (asked.results) throw InputError("--results needs --measure");
  runner::Worker worker(options);
  if (asked.as_json) {
    fmt::print("{}", worker.capabilities_as_profile());
  } else {
    const job::DeviceInfo info = worker.info();
    fmt::print("{}: {}\n{}", one_line(info.name), one_line(info.description),
               worker.capabilities_as_text());
  }
  return ExitCode::Ok;
} catch (const worker::NoAnswer& failure) {
  throw Unavailable(fmt::format("the device did not give its capabilities: {}", failure.what()));
}

}  // namespace

Command list_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{
      .name = "list",
      .summary = "Print the names of cases",
      .examples = "tilecheck list 'seed.*'\ntilecheck list --level full --device vulkan",
      .run = [options] { return list(*options); }};
  add_options(command, runner::options_of(options->selection));
  add_device_options(command, options->device);
  return command;
}

Command show_command() {
  const auto options = std::make_shared<RunOptions>();
  const auto name = std::make_shared<std::string>();
  Command command{.name = "show",
                  .summary = "Print a case's purpose, requirements and shader",
                  .options = {{"CASE", "", "The name of a case", name.get(), true}},
                  .run = [options, name] { return show(*options, *name); }};
  add_options(command, runner::options_of(options->cases));
  add_device_options(command, options->device);
  return command;
}

Command devices_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{.name = "devices",
                  .summary = "Print the built-in profiles and the drivers of this machine",
                  .run = [options] { return list_devices(*options); }};
  add_device_options(command, options->device);
  // This shows what a driver prints as it loads. No other option bears on the list.
  std::erase_if(command.options, [](const Option& option) { return option.name != "--verbose"; });
  return command;
}

Command caps_command() {
  const auto options = std::make_shared<RunOptions>();
  const auto asked = std::make_shared<CapsOptions>();
  Command command{
      .name = "caps",
      .summary = "Print what a device says that it supports",
      .examples = R"(tilecheck caps --device vulkan --json --measure > my-gpu.json
                     tilecheck run --device cpu:my-gpu.json)",
      .options = {{"--json", "", "Print a profile file for the CPU device", &asked->as_json},
                  {"--measure", "", "Run probes to find out how the device adds", &asked->measures},
                  from_one_to(
                      kMostFreshResults,
                      {"--results", "N",
                       fmt::format("Check each product's fit on N fresh results (default: {})",
                                   kFreshResults),
                       &asked->results})},
      .run = [options, asked] { return print_caps(*options, *asked); }};
  for (const Option& option : runner::options_of(options->cases)) {
    if (option.name == "--seed") command.options.push_back(option);
  }
  add_device_options(command, options->device);
  return command;
}

}  // namespace tilecheck::cli
