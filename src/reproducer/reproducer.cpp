#include "reproducer/reproducer.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "cases/catalogue.h"
#include "cases/framework/test_job.h"
#include "devices/cpu/profile.h"
#include "random/random_cases.h"
#include "reproducer/contents.h"
#include "reproducer/readme.h"
#include "runner/selection.h"
#include "runner/service.h"
#include "runner/worker.h"
#include "spec/limits.h"
#include "support/add_once.h"
#include "support/output.h"
#include "support/shortage.h"

namespace tilecheck::worker {

TILECHECK_MEMBERS(reproducer::Contents, files, glsl_file, notes, device, purpose, rules, launch,
                  parameters, schedule_seed, dxil_rules, needs_extensions);

}  // namespace tilecheck::worker

namespace tilecheck::reproducer {
namespace {

namespace fs = std::filesystem;
using cases::Status;
using WaveSize = std::optional<std::uint32_t>;
using Outcomes = std::vector<std::pair<std::uint32_t, runner::Outcome>>;  // By wave size.

// A mandatory capability that is denied leaves no shader to show.
bool has_failed_shader(const runner::Outcome& outcome) {
  return runner::is_failure(outcome.result.status) && outcome.result.stage != Stage::Caps;
}

// One wave size at a time, as a crash would not say which it was. The first failure ends them.
Outcomes run_at_each_wave_size(const cases::Case& test, runner::RunOptions options,
                               const runner::Catalogue& catalogue) {
  std::vector<std::uint32_t> sizes = {kCommonWaveSize};
  // Each wave size has another random kernel, and the name alone stands for one of them.
  if (cases::family_of(test.name) == random::kFamily) {
    runner::Worker worker(options);
    worker.use_catalogue(catalogue.advertised);
    options.cases.wave_size = worker.examine(test.name, {}).wave_size;
  }
  for (const std::uint32_t size : kWaveSizes) add_once(sizes, size);
  if (options.cases.wave_size) sizes = {*options.cases.wave_size};
  if (devices::needs_dxil(options.device.name)) options.device.through_dxc = true;
  Outcomes outcomes;
  for (const std::uint32_t size : sizes) {
    options.cases.wave_size = size;
    runner::Worker worker(options);
    worker.use_catalogue(catalogue.advertised);
    if (has_failed_shader(outcomes.emplace_back(size, worker.run(test)).second)) break;
  }
  return outcomes;
}

WaveSize most_telling(const Outcomes& outcomes) {
  if (!outcomes.empty() && has_failed_shader(outcomes.back().second)) return outcomes.back().first;
  for (const auto& [size, outcome] : outcomes) {
    if (outcome.result.status == Status::Pass) return size;
  }
  return std::nullopt;
}

runner::Catalogue catalogue_for(const Request& request) {
  runner::Worker worker(request.run);
  return runner::load_catalogue(worker, {&request.name, 1});
}

Contents contents_from_worker(const worker::Launch& launch, worker::Patience patience,
                              const std::string& name, WaveSize wave_size,
                              const std::optional<random::Edits>& edits = {}) try {
  return worker::unpack<Contents>(
      worker::Supervisor(launch).call(worker::pack(name, wave_size, edits), patience));
} catch (const worker::NoAnswer& failure) {
  throw Unavailable(worker::blame(failure.account()).text);
}

// A profile goes into the folder. The paths of programs and libraries can only be made absolute.
Request as_seen_from_folder(Request request, std::map<std::string, std::string>& files) {
  const auto carry = [&](const std::string& profile, const char* file) -> std::string {
    if (std::ranges::count(cpu::built_in_profiles(), profile) != 0) return profile;
    files[file] = cpu::write_profile(cpu::load_profile(profile));
    return file;
  };
  devices::DeviceOptions& device = request.run.device;
  constexpr std::string_view kCpu = "cpu:";
  if (device.name.starts_with(kCpu)) {
    device.name = std::string(kCpu) + carry(device.name.substr(kCpu.size()), "profile.json");
  }
  if (device.assumed_caps) device.assumed_caps = carry(*device.assumed_caps, "assumed-caps.json");
  for (auto* path : {&device.dxc, &device.d3d12.agility_sdk, &device.d3d12.warp_library}) {
    std::error_code missing;
    if (*path && fs::exists(**path, missing)) *path = fs::absolute(**path).string();
  }
  return request;
}

void refuse_to_replace(const Reproducer& reproducer, const fs::path& folder) {
  // Also those that are not written now, which would seem to belong to this case.
  std::vector<std::string> names = {kDxilFile, kSpirvFile};
  names.insert(names.end(), kGlslFiles.begin(), kGlslFiles.end());
  for (const auto& [file, content] : reproducer.files) names.push_back(file);
  for (const std::string& file : names) {
    std::error_code missing;
    if (!fs::exists(fs::symlink_status(folder / file, missing))) continue;
    throw InputError(fmt::format("{} already exists; choose another folder, or empty this one",
                                 (folder / file).string()));
  }
}

runner::Shrunk shrink(const Request& request, const runner::Catalogue& catalogue,
                      std::uint32_t wave_size, const runner::Outcome& failure) {
  runner::RunOptions options = request.run;
  options.cases.wave_size = wave_size;
  if (devices::needs_dxil(options.device.name)) options.device.through_dxc = true;
  runner::Crew crew(options, catalogue.advertised);
  return shrink(crew, failure, std::chrono::duration<double>(request.seconds_to_shrink));
}

Reproducer with_readme(const Request& request, Contents contents,
                       const std::optional<runner::Outcome>& outcome,
                       const std::optional<runner::Outcome>& whole = {}) {
  const Request portable = as_seen_from_folder(request, contents.files);
  std::string readme = write_readme(portable, contents, outcome, whole);
  contents.files["README.md"] = std::move(readme);
  return {std::move(contents.files), verdict_of(request, outcome), std::move(contents.notes)};
}

}  // namespace

Reproducer make(const Request& request, const runner::Shrunk& shrunk, const worker::Launch& launch,
                worker::Patience patience, const std::optional<runner::Outcome>& whole) {
  Contents contents =
      contents_from_worker(launch, patience, request.name, shrunk.remnant.wave_size, shrunk.edits);
  contents.notes.push_back(fmt::format(
      "The files hold what is left after shrinking: {} of the case's {} statements, with its "
      "shapes, threads and data cut down too. {}`export --shrink-time 0` writes the whole case.",
      shrunk.remnant.statements, shrunk.statements_before,
      shrunk.is_finished ? "" : "Time ran out, so it may shrink further. "));
  return with_readme(request, std::move(contents), shrunk.outcome, whole);
}

Reproducer make(const Request& request, const worker::Launch& launch, worker::Patience patience) {
  const runner::Catalogue catalogue = catalogue_for(request);
  const cases::Case& test = catalogue.cases[runner::find_case(catalogue.cases, request.name)];
  Outcomes outcomes;
  std::optional<std::string> obstacle;
  try {
    if (runs_a_shader(test)) outcomes = run_at_each_wave_size(test, request.run, catalogue);
  } catch (const Unavailable& error) {
    obstacle = error.what();
  }

  std::optional<std::string> why_whole;
  if (!outcomes.empty() && has_failed_shader(outcomes.back().second) &&
      request.seconds_to_shrink > 0) {
    try {
      const auto& [size, failed] = outcomes.back();
      return make({test.name, request.run}, shrink(request, catalogue, size, failed), launch,
                  patience, failed);
    } catch (const Unavailable& error) {
      why_whole = error.what();
    }
  }

  const WaveSize wanted = request.run.cases.wave_size;
  Contents contents =
      contents_from_worker(launch, patience, test.name, wanted ? wanted : most_telling(outcomes));
  if (obstacle) contents.notes.push_back("The case was not run: " + *obstacle);
  if (why_whole) contents.notes.push_back("The case was not shrunk: " + *why_whole);
  std::optional<runner::Outcome> outcome;
  for (auto& [size, one] : outcomes) {
    if (size == contents.launch.wave_size) outcome = std::move(one);
  }
  return with_readme({test.name, request.run}, std::move(contents), outcome);
}

worker::Handler make_service(const Request& request) {
  return [&request](worker::Message message, const worker::Interim& /*interim*/) {
    worker::Unpacker asked(std::move(message));
    const Request exact{asked.take<std::string>(), request.run};
    const auto wave_size = asked.take<WaveSize>();
    return worker::pack(contents_of(exact, wave_size, asked.take<std::optional<random::Edits>>()));
  };
}

std::vector<fs::path> write(const Reproducer& reproducer, const fs::path& folder) {
  refuse_to_replace(reproducer, folder);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    const std::string text = fmt::format("cannot make {}: {}", folder.string(), error.message());
    if (is_shortage(error)) throw Unavailable(text);
    throw InputError(text);
  }
  std::vector<fs::path> paths;
  std::list<OutputFile> outputs;
  for (const auto& [file, content] : reproducer.files) {
    outputs.emplace_back(paths.emplace_back(folder / file)).write(content);
    outputs.back().close();
  }
  for (OutputFile& output : outputs) output.commit();
  return paths;
}

}  // namespace tilecheck::reproducer
