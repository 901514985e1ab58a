#include "job/device.h"

#include <fmt/core.h>

namespace tilecheck::job {

caps::WaveSizeChoice choose_wave_size(const Dispatch& dispatch,
                                      const caps::Capabilities& capabilities,
                                      std::uint32_t favourite) {
  const program::Program& program = dispatch.shader->program;
  if (!dispatch.wave_size) return caps::choose_wave_size(program, capabilities, favourite);

  const std::uint32_t size = *dispatch.wave_size;
  const caps::Limits limits = capabilities.limits();
  const auto skip = [&](const char* who, std::uint32_t least, std::uint32_t most) {
    const std::string sizes =
        least == most ? fmt::format("only {}", least) : fmt::format("{} to {}", least, most);
    return caps::WaveSizeChoice{
        .applicability = {
            caps::Verdict::Skip,
            fmt::format("the wave size is to be {}, but the {} allows {}", size, who, sizes)}};
  };
  if (const auto& own = program.wave_size; own && (size < own->min || size > own->max)) {
    return skip("shader", own->min, own->max);
  }
  if (size < limits.min_wave_size || size > limits.max_wave_size) {
    return skip("device", limits.min_wave_size, limits.max_wave_size);
  }
  return {size, caps::applicability(program, size, capabilities)};
}

}  // namespace tilecheck::job
