#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "check/portability.h"
#include "check/site.h"

namespace tilecheck::check {

// A device that differs from the checked one in a single choice.
struct Variation {
  std::string name;  // "wave size 64"
  cpu::Choices choices;
  std::function<void(job::Shader&)> change_shader;
};

// Something that the specification leaves open.
struct OpenChoice {
  std::string_view name;  // "the wave size"
  Severity severity = Severity::Error;
  std::string_view rule;
  std::string_view fix;
  bool (*is_suspect)(const Site&) = nullptr;  // Whether a shader may learn the choice there.
  std::vector<Variation> variations;
};

// Those that could change the run's output.
std::vector<OpenChoice> open_choices(const CheckedRun& run);

// Whether what happens there depends on which wave comes first.
bool depends_on_order(const Site& site);
// So many more schedules are tried to see whether that changes an output.
inline constexpr std::uint64_t kOtherSchedules = 3;

// Each once, in the order of their first dispatches.
std::vector<const job::Shader*> shaders_of(const job::Job& job);

// Whether the predicate holds for a site of any of the job's shaders.
bool has_site(const job::Job& job, bool (*predicate)(const Site&));

}  // namespace tilecheck::check
