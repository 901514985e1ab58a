#include "diagnosis/replay.h"

#include <algorithm>
#include <utility>

#include "devices/cpu/device.h"
#include "diagnosis/adders.h"
#include "diagnosis/symptom.h"
#include "support/add_once.h"
#include "support/error.h"

namespace tilecheck::diagnosis {
namespace {

using cases::Status;

bool agree_where_unique(const oracle::LegalBytes& legal, ByteSpan one, ByteSpan other) {
  if (std::min(one.size(), other.size()) < legal.bytes.size()) return false;
  for (std::size_t i = 0; i < legal.bytes.size(); ++i) {
    if (one[i] != other[i] && legal.unique[i]) return false;
  }
  return true;
}

bool breaks_the_same(const oracle::Mismatch& one, const oracle::Mismatch& other) {
  return one.buffer == other.buffer && one.rule == other.rule &&
         one.wrong_elements == other.wrong_elements;
}

}  // namespace

std::unique_ptr<job::Device> device_with(const cpu::Profile& profile, const Faults& faults) {
  cpu::Options options;
  for (const cpu::PlantedFault* fault : faults) {
    options.fault = (options.fault ? *options.fault + "," : "").append(fault->name);
  }
  return cpu::make_device(profile, options);
}

bool Output::is_legal(const cases::TestJob& test_job) const {
  return !failed_stage && judge(test_job.expectation, buffers).empty();
}

std::optional<Output> replay(const cases::TestJob& test_job, const cpu::Profile& profile,
                             const Faults& faults) {
  Output output;
  try {
    job::Execution execution = device_with(profile, faults)->run(test_job.job);
    for (job::Buffer& buffer : execution.buffers) output.buffers.push_back(std::move(buffer.bytes));
  } catch (const job::Declined&) {
    return std::nullopt;
  } catch (const job::DeviceFailure& failure) {
    output.failed_stage = failure.stage();
  } catch (const InputError&) {
    // A wrong value has become an operand that the device refuses.
    return std::nullopt;
  }
  return output;
}

bool is_replayable(const cases::Result& result) {
  if (result.stage == Stage::Caps) return true;
  return result.evidence && (result.stage == Stage::Pipeline || !result.evidence->buffers.empty());
}

StandIn::StandIn(const Setting& setting) : options_{.seed = setting.seed} {
  if (setting.capabilities) profiles_.push_back({.capabilities = *setting.capabilities});
  for (const std::string& name : cpu::built_in_profiles()) {
    const cpu::Profile profile = cpu::load_profile(name);
    if (name == "reference") profiles_.push_back(profile);
    const cpu::Choices choices{.lane_map = profile.choices.lane_map,
                               .duplicate_elements = profile.choices.duplicate_elements};
    add_once(lane_maps_, choices);
  }
  for (cpu::Profile& profile : profiles_) profile.choices.matrix_units = setting.matrix_units;
}

cases::TestJob StandIn::test_job(const cases::Case& test, cases::Launch launch) const {
  const caps::TableCapabilities capabilities(profiles_.front().capabilities);
  return test_job_at(test, launch, options_.seed, &capabilities);
}

cpu::Sites StandIn::sites_of(const Finished& failure) const {
  if (!failure.result->evidence) return {};
  const caps::TableCapabilities capabilities(profiles_.front().capabilities);
  const std::vector<cases::PlannedLaunch> launches = plan_launches(
      *failure.test, capabilities, {.wave_size = failure.result->evidence->launch.wave_size});
  return launches.empty() ? cpu::Sites{} : cpu::sites_of(launches.front().shader->program);
}

std::optional<Output> StandIn::run(const cases::TestJob& test_job, const Faults& faults,
                                   const cpu::Choices& choices) const {
  for (cpu::Profile profile : profiles_) {
    profile.choices.matrix_units = std::exchange(profile.choices, choices).matrix_units;
    if (std::optional<Output> output = replay(test_job, profile, faults)) return output;
  }
  return std::nullopt;
}

bool StandIn::answers_alike(const Finished& failure, const Faults& faults) const {
  return std::ranges::any_of(profiles_, [&](const cpu::Profile& profile) {
    const auto fails_alike = [&](const Faults& planted) {
      const cases::Result result =
          run_case(*failure.test, *device_with(profile, planted), options_);
      return result.status == Status::Fail && result.reason == failure.result->reason;
    };
    return fails_alike(faults) && !fails_alike({});
  });
}

Faults StandIn::breaking(const Finished& pass, const Faults& faults) const {
  const std::vector<std::uint32_t>& ran = pass.result->wave_sizes;
  std::vector<std::optional<std::uint32_t>> sizes(ran.begin(), ran.end());
  if (sizes.empty()) sizes.emplace_back();
  Faults found;
  std::ranges::copy_if(faults, std::back_inserter(found), [&](const cpu::PlantedFault* fault) {
    const auto device = device_with(profiles_.front(), {fault});
    return std::ranges::any_of(sizes, [&](std::optional<std::uint32_t> size) {
      return run_case(*pass.test, *device, {options_.seed, size}).status == Status::Fail;
    });
  });
  return found;
}

FailureReplay::FailureReplay(const Finished& failure, const StandIn& stand_in)
    : failure_(failure), stand_in_(stand_in) {
  if (failure.result->stage == Stage::Caps) return;
  const cases::Evidence& evidence = *failure.result->evidence;
  try {
    test_job_ = stand_in.test_job(*failure.test, evidence.launch);
  } catch (const Unavailable&) {
    is_lost_ = true;
    return;
  }
  // A random kernel is another if the device's table says less than its answers did.
  is_lost_ =
      !evidence.buffers.empty() &&
      std::ranges::any_of(test_job_->expectation.buffers, [&](const oracle::ExpectedBuffer& one) {
        return one.buffer >= evidence.buffers.size() ||
               evidence.buffers[one.buffer].size() < one.initial.size();
      });
  if (is_lost_) return;
  sites_ = cpu::sites_of(dispatch_of(*test_job_).shader->program);
  if (evidence.buffers.empty()) return;

  bool wrong_where_unique = false;
  for (const oracle::ExpectedBuffer& buffer : test_job_->expectation.buffers) {
    const oracle::LegalBytes& legal = legal_.emplace_back(bytes_to_reproduce(buffer));
    wrong_where_unique |=
        !agree_where_unique(legal, legal.bytes, evidence.buffers.at(buffer.buffer));
  }
  if (!wrong_where_unique) verdict_ = judge(test_job_->expectation, evidence.buffers);
}

std::string FailureReplay::symptom() const {
  return legal_.empty() ? "" : symptom_of(*test_job_, failure_.result->evidence->buffers);
}

bool FailureReplay::concerns(const cpu::PlantedFault& fault) const {
  if (is_fatal(fault) || is_lost_) return false;
  return test_job_ ? fault.sites.meet(sites_) : fault.sites.meet(cpu::Site::Queries);
}

bool FailureReplay::reproduced_by(const Faults& faults) const {
  if (!test_job_) return stand_in_.answers_alike(failure_, faults);
  // What a fault in element access does depends on a lane map, which a driver does not tell.
  const bool lanes_matter = std::ranges::any_of(
      faults, [](const cpu::PlantedFault* fault) { return fault->sites.meet(cpu::kElementSites); });
  const auto lane_maps = stand_in_.lane_maps();
  return std::ranges::any_of(lanes_matter ? lane_maps : lane_maps.first(1),
                             [&](const cpu::Choices& choices) {
                               const auto output = stand_in_.run(*test_job_, faults, choices);
                               return output && looks_alike(*output);
                             });
}

bool FailureReplay::looks_alike(const Output& output) const {
  if (output.failed_stage || legal_.empty()) return output.failed_stage == failure_.result->stage;
  const std::vector<Bytes>& observed = failure_.result->evidence->buffers;
  for (std::size_t i = 0; i < legal_.size(); ++i) {
    const std::size_t buffer = test_job_->expectation.buffers[i].buffer;
    if (!agree_where_unique(legal_[i], observed[buffer], output.buffers[buffer])) return false;
  }
  // Any harmless fault gets this far with a failure that lies wholly among the open values.
  return !verdict_ || std::ranges::equal(*verdict_, judge(test_job_->expectation, output.buffers),
                                         breaks_the_same);
}

}  // namespace tilecheck::diagnosis
