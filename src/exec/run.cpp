#include "exec/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <variant>

#include "caps/applicability.h"
#include "exec/checking.h"
#include "exec/differences.h"
#include "exec/looking.h"
#include "exec/prepare.h"
#include "pipeline/results.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ids.h"
#include "support/output.h"
#include "support/printable.h"

namespace tilecheck::exec {
namespace {

// A driver may do anything with a shader that its answers rule out, so it is not given one.
void require_support(const job::Job& job, const caps::Capabilities& capabilities) {
  const InStage stage(Stage::Caps);
  std::set<const job::Shader*> seen;
  for (const job::Step& step : job.steps) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step);
    if (dispatch == nullptr || !seen.insert(dispatch->shader.get()).second) continue;
    // A device with no linear algebra may have no answers, yet can run a shader that needs none.
    if (!uses_linalg(dispatch->shader->program)) continue;
    const auto answer = job::choose_wave_size(*dispatch, capabilities, 0).applicability;
    if (answer.verdict == caps::Verdict::Skip) throw job::Declined(answer.reason);
    if (answer.verdict == caps::Verdict::Fail) throw job::DeviceFailure(Stage::Caps, answer.reason);
  }
}

// By buffer, where its first matrix in an optimal layout starts.
std::map<pipeline::BufferIndex, std::uint64_t> opaque_starts(const pipeline::Pipeline& pipeline) {
  std::map<pipeline::BufferIndex, std::uint64_t> starts;
  for (const pipeline::Step& step : pipeline.steps) {
    const auto* conversion = std::get_if<pipeline::LayoutConversion>(&step);
    if (conversion == nullptr) continue;
    for (const pipeline::MatrixPlace& place : {conversion->from, conversion->to}) {
      if (!is_optimal(place.layout)) continue;
      std::uint64_t& start = starts.try_emplace(place.buffer, place.offset).first->second;
      start = std::min(start, place.offset);
    }
  }
  return starts;
}

class Session {
 public:
  Session(const Request& request, const std::function<void(const Run&)>& progress)
      : request_(request), progress_(progress), run_{.device = request.device.name} {}

  Run run() && {
    prepared_ = prepare(request_, [this](const std::string& warning) {
      run_.warnings.push_back(warning);
      progress_(run_);
    });
    if (!request_.look.is_empty()) looking_.emplace(request_, prepared_, run_, progress_);
    if (request_.save || request_.sarif || request_.save_glsl || request_.save_difference)
      refuse_to_replace_inputs();
    run_.has_job = true;
    add_notes(prepared_.bound.notes);
    progress_(run_);
    const std::string& device = request_.device.name;
    try {
      if (request_.check) conclude(run_checked());
      if (looking_) {
        looking_->during([this](cpu::Observer& observer) { run_observed(observer); });
      } else if (!request_.check) {
        run_plain(nullptr);
      }
    } catch (const job::Declined& declined) {
      throw Unavailable(
          fmt::format("{} cannot run {}: {}", device, one_line(request_.shader), declined.what()));
    } catch (const job::DeviceFailure& failure) {
      run_.trouble = {.text = fmt::format("{} failed at the stage '{}': {}", device,
                                          name(failure.stage()), failure.what()),
                      .stage = failure.stage()};
    } catch (const job::DeviceLost& lost) {
      run_.trouble = {.text = fmt::format("{} was lost: {}", device, lost.what())};
    }
    return std::move(run_);
  }

 private:
  // Before the job runs, which may take long.
  void refuse_to_replace_inputs() const {
    FileGuard guard;
    guard.reads(request_.pipeline, "the pipeline");
    guard.reads(request_.shader, "the shader");
    for (const auto& [shader, file] : prepared_.shader_files) guard.reads(file, "a step's shader");
    std::vector<devices::DeviceOptions> all = {request_.device};
    for (const std::string& name : request_.compared) all.push_back({.name = name});
    for (const devices::DeviceOptions& device : all) {
      for (const std::string& file : devices::profile_files(device)) guard.reads(file, "a profile");
    }
    // With no placements, it guards only the data files.
    pipeline::guard_saving(
        guard, prepared_.pipeline,
        request_.save ? prepared_.bound.placements : std::vector<pipeline::Placement>(),
        request_.save.value_or(""), request_.save_as);
    if (request_.save_difference) guard_differences(guard, request_, prepared_);
    if (looking_) looking_->guard_saving(guard);
    if (request_.sarif) guard.writes(*request_.sarif, "--sarif");
    for (const auto& [file, dispatch] : glsl_files()) guard.writes(file, "--save-glsl");
  }

  // The first dispatch of each shader, for a.comp, a.2.comp and so on.
  std::map<std::filesystem::path, const job::Dispatch*> glsl_files() const {
    std::map<std::filesystem::path, const job::Dispatch*> files;
    if (!request_.save_glsl) return files;
    std::set<const job::Shader*> seen;
    for (const job::Step& step : prepared_.bound.job.steps) {
      const auto* dispatch = std::get_if<job::Dispatch>(&step);
      if (dispatch == nullptr || !seen.insert(dispatch->shader.get()).second) continue;
      std::filesystem::path file = *request_.save_glsl;
      if (seen.size() > 1) {
        file.replace_extension(fmt::format("{}{}", seen.size(), file.extension().string()));
      }
      files.emplace(file, dispatch);
    }
    return files;
  }

  std::unique_ptr<job::Device> open_device(cpu::Observer* observer) {
    devices::DeviceOptions options = request_.device;
    options.dialects = prepared_.dialects;
    const InStage stage(Stage::Open, "opening the device " + options.name);
    auto device = devices::open_device(options, observer);
    run_.description = printable(device->info().description);
    return device;
  }

  job::Execution run_on(job::Device& device, job::Job job) const {
    require_support(job, device.capabilities());
    const InStage stage(Stage::Dispatch, "running " + request_.shader);
    return device.run(std::move(job));
  }

  // The checks have had an execution of their own, and have concluded it.
  void run_observed(cpu::Observer& observer) {
    if (!request_.check) return run_plain(&observer);
    run_on(*open_device(&observer), std::move(prepared_.bound.job));
  }

  void run_plain(cpu::Observer* observer) {
    const auto device = open_device(observer);
    job::Job& job = prepared_.bound.job;
    refuse_partial_waves(device->capabilities());
    // Before the driver sees them, as it may crash.
    for (const auto& [file, dispatch] : glsl_files()) {
      write_text_file(file, device->driver_shader(*dispatch).value().text);
      run_.saved.push_back(file.string());
    }
    // Only a driver has parts to blame, which is worth a copy of the buffers.
    if (devices::is_cpu(request_.device.name) || prepared_.pipeline.results.empty()) {
      return conclude(run_on(*device, std::move(job)));
    }
    conclude(run_on(*device, job));
    const auto is_wrong = [](const auto& result) { return result.mismatch.has_value(); };
    if (std::ranges::any_of(run_.results, is_wrong)) blame(*device);
  }

  void blame(job::Device& device) {
    const InStage stage(Stage::Dispatch, "running " + request_.shader + " in other ways");
    const pipeline::Pipeline& pipeline = prepared_.pipeline;
    for (const job::Suspect& suspect : device.suspects(prepared_.bound.job)) {
      const pipeline::Outputs outputs(pipeline, prepared_.bound.placements,
                                      suspect.without.buffers);
      const auto is_wrong = [&](const pipeline::Result& result) {
        return pipeline::judge(result, outputs).has_value();
      };
      if (std::ranges::any_of(pipeline.results, is_wrong)) continue;
      const std::string verdict =
          suspect.stage ? "the driver is to blame" : "the shader or the driver has a race";
      return add_notes({verdict + ": every result passes " + suspect.clause});
    }
  }

  job::Execution run_checked() {
    const job::Job& job = prepared_.bound.job;
    check::FullCheck setup = full_check_for(prepared_, request_.device.threads);
    if (const auto profile = devices::cpu_profile(request_.device.name))
      setup.choices = profile->choices;
    setup.accepted_kinds = request_.accepted;
    setup.run_first = [&](cpu::Observer& observer) { return run_on(*open_device(&observer), job); };
    setup.progress = [this, notes = run_.notes](const check::Outcome& outcome) {
      run_.notes = notes;
      add_notes(outcome.notes);
      take_findings(outcome);
    };
    return check::check_fully(job, setup);
  }

  void add_notes(const std::vector<std::string>& notes) {
    run_.notes.insert(run_.notes.end(), notes.begin(), notes.end());
  }

  void take_findings(const check::Outcome& outcome) {
    const auto file_of = [&](check::Party& party) {
      const job::Shader* shader = std::exchange(party.shader, nullptr);
      return shader != nullptr ? prepared_.shader_files.at(shader) : request_.pipeline;
    };
    run_.findings.emplace();
    for (const check::Finding& found : outcome.findings) {
      Finding& finding = run_.findings->emplace_back(Finding{found});
      finding.files.push_back(file_of(finding.found.party));
      for (check::Party& party : finding.found.related) finding.files.push_back(file_of(party));
    }
    run_.waves.clear();
    for (const check::Party& party : outcome.waves) {
      WavePlace& place = run_.waves.emplace_back(WavePlace{party});
      place.file = file_of(place.party);
    }
    progress_(run_);
  }

  // Under --check that is a finding, and a group of more than a wave may keep the partial one out.
  void refuse_partial_waves(const caps::Capabilities& capabilities) {
    const InStage stage(Stage::Caps);
    for (const job::Step& step : prepared_.bound.job.steps) {
      const auto* dispatch = std::get_if<job::Dispatch>(&step);
      if (dispatch == nullptr || !uses_linalg(dispatch->shader->program)) continue;
      const program::Program& program = dispatch->shader->program;
      const std::uint32_t size = job::choose_wave_size(*dispatch, capabilities, 0).size;
      if (size == 0 || !caps::leaves_a_wave_partial(program, size)) continue;
      const std::string cause = fmt::format(
          "{} a group of {} threads: at {} a wave is partial, and a Wave-scope matrix needs every "
          "lane",
          dispatch->wave_size ? "the wave size does not fit" : "no wave size that it can use fits",
          program.group_size(), size);
      if (program.group_size() < size) throw job::Declined(cause);
      add_once(run_.warnings, cause);
    }
  }

  void conclude(job::Execution execution) {
    const InStage stage(Stage::Host, "judging the results");
    add_notes(execution.notes);
    run_.emulated = execution.emulated;
    const pipeline::Pipeline& pipeline = prepared_.pipeline;
    const pipeline::Outputs outputs(pipeline, prepared_.bound.placements, execution.buffers);
    for (const pipeline::Result& result : pipeline.results) {
      run_.results.push_back({result.label, result.origin, pipeline::judge(result, outputs)});
      if (run_.results.back().mismatch || std::holds_alternative<pipeline::PsnrRule>(result.rule)) {
        run_.results.back().psnr = pipeline::psnr_of(result, outputs);
      }
    }
    progress_(run_);
    if (request_.save_difference) save_failed_differences(run_, outputs, *request_.save_difference);
    if (request_.save) {
      for (const auto& file : outputs.save(*request_.save, request_.save_as)) {
        run_.saved.push_back(file.string());
      }
    }
    constexpr std::uint64_t kValuesAtTheStart = 1024;
    if (request_.listing == Listing::Whole) run_.listing = outputs.print(UINT64_MAX);
    if (request_.listing == Listing::StartUnlessJudged && pipeline.results.empty()) {
      run_.listing = outputs.print(kValuesAtTheStart);
    }
    if (request_.wants_outputs) take_outputs(execution.buffers);
    if (!request_.compared.empty() && run_.outputs.empty()) {
      throw InputError(
          "--compare has nothing to compare: the job writes no buffer, or only in an optimal "
          "layout");
    }
  }

  void take_outputs(std::vector<job::Buffer>& buffers) {
    const auto opaque = opaque_starts(prepared_.pipeline);
    const std::vector<pipeline::Placement>& placements = prepared_.bound.placements;
    for (std::size_t i = 0; i < placements.size(); ++i) {
      if (!placements[i].written) continue;
      const pipeline::Buffer& buffer = prepared_.pipeline.buffers[i];
      const auto take = [&](job::BufferId first, pipeline::Format format, std::uint64_t size) {
        for (std::size_t id = index_of(first); id < index_of(first) + buffer.array_size; ++id) {
          Bytes& bytes = buffers[id].bytes;
          bytes.resize(size);
          if (size == 0) continue;
          run_.outputs.push_back(
              {buffers[id].name, static_cast<job::BufferId>(id), format, std::move(bytes)});
          if (first == placements[i].first && size == buffer.size) {
            run_.outputs.back().texture = pipeline::image_texture(buffer, placements[i]);
          }
        }
      };
      const auto start = opaque.find(static_cast<pipeline::BufferIndex>(i));
      take(*placements[i].first, buffer.format,
           start == opaque.end() ? buffer.size : std::min(buffer.size, start->second));
      if (const auto counter = placements[i].first_counter) {
        take(*counter, pipeline::Format::UInt32, sizeof(std::uint32_t));
      }
    }
  }

  const Request& request_;
  const std::function<void(const Run&)>& progress_;
  Prepared prepared_;
  Run run_;
  std::optional<Looking> looking_;
};

}  // namespace

Run run(const Request& request, const std::function<void(const Run&)>& progress) {
  return Session(request, progress).run();
}

}  // namespace tilecheck::exec
