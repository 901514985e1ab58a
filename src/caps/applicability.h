#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "caps/capabilities.h"
#include "caps/requirements.h"
#include "program/program.h"

namespace tilecheck::caps {

enum class Verdict : std::uint8_t {
  Execute,
  Skip,  // The device refused something optional.
  Fail,  // It refused something that its tier mandates, or an answer failed or was malformed.
};

struct Applicability {
  Verdict verdict = Verdict::Execute;
  std::string reason;                   // The query and its answer, unless the verdict is Execute.
  std::vector<Configuration> answered;  // Every query that was granted.
};

// Whether the device can run the program at this wave size: its limits, then every requirement.
Applicability applicability(const program::Program& program, std::uint32_t wave_size,
                            const Capabilities& capabilities);

// The same for one requirement, such as a gate that a case adds to those of its shader. To ask for
// TRANSPOSE, give a transposed layout.
Applicability applicability(const Requirement& requirement, const Capabilities& capabilities);

// The wave sizes that both the program and the device allow, in the order that a device tries
// them: the shader's preferred size, then `favourite`, then the rest.
std::vector<std::uint32_t> candidate_wave_sizes(const program::Program& program,
                                                const Limits& limits, std::uint32_t favourite);

// Whether the program has a Wave-scope matrix, and a group that is no whole number of such waves.
bool leaves_a_wave_partial(const program::Program& program, std::uint32_t wave_size);

// The same candidates, but if the first leaves a wave partial, those that do not come before it,
// the largest first.
std::vector<std::uint32_t> fitting_sizes_first(const program::Program& program,
                                               const Limits& limits, std::uint32_t favourite);

struct WaveSizeChoice {
  std::uint32_t size = 0;  // None if the verdict is Skip.
  Applicability applicability;
};

// The first of those that is not skipped. If all are, the reason is that of the first.
WaveSizeChoice choose_wave_size(const program::Program& program, const Capabilities& capabilities,
                                std::uint32_t favourite);

}  // namespace tilecheck::caps
