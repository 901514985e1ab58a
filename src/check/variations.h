#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/checker.h"
#include "devices/cpu/profile.h"

namespace tilecheck::check {

// A job that ran under a Checker, and what came of it.
struct CheckedRun {
  // The choices of the device, and capabilities that allow any other choice.
  const cpu::Profile& profile;
  const job::Job& job;
  std::span<const job::Buffer> outputs;
  std::span<const Finding> findings;
  const Trace& trace;
};

// Those that most GPUs have.
constexpr bool is_common_wave_size(std::uint32_t size) {
  return size >= 16 && size <= 64;
}

// A device that differs from the checked one in a single choice.
struct Variation {
  std::string name;  // "wave size 64"
  cpu::Choices choices;
  std::function<void(job::Shader&)> change_shader;
  std::optional<std::uint32_t> wave_size;  // For each dispatch whose shader allows it.
};

// Throws what job::Device::run does.
std::vector<job::Buffer> execute(const CheckedRun& run, const Variation& variation,
                                 unsigned threads, cpu::Observer* observer = nullptr);

// Something that the specification leaves open.
struct OpenChoice {
  std::string_view name;  // "the wave size"
  Severity severity = Severity::Error;
  std::string_view rule;
  std::string_view fix;
  bool (*is_suspect)(const Site&) = nullptr;  // Whether a shader may learn the choice there.
  std::vector<Variation> variations;
  bool changes_paths = false;  // So each variation gets every check, and not only a comparison.
};

// Those that could change the run's output.
std::vector<OpenChoice> open_choices(const CheckedRun& run, bool has_relied_on_waves);

// Those at which the shader can run, in ascending order.
std::vector<std::uint32_t> allowed_wave_sizes(const job::Shader& shader,
                                              const cpu::Profile& profile);

// Whether what happens there depends on which wave comes first.
bool depends_on_order(const Site& site);
// The order of a LinAlg accumulation is only a matter of rounding; that of these may be more.
bool has_scalar_atomics(const job::Job& job);
// So many more schedules are tried to see whether that changes an output.
inline constexpr std::uint64_t kOtherSchedules = 3;

// Each once, in the order of their first dispatches.
std::vector<const job::Shader*> shaders_of(const job::Job& job);

// Whether the predicate holds for a site of any of the job's shaders.
bool has_site(const job::Job& job, bool (*predicate)(const Site&));

}  // namespace tilecheck::check
