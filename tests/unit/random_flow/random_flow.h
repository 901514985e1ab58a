#pragma once

#include <cstdint>

#include "job/device.h"

// Random programs of any reducible shape. Each thread stores a hash of the way that it took.
namespace tilecheck::random_flow {

inline constexpr std::uint32_t kGroupSize = 150;  // No wave size divides it.
inline constexpr std::uint32_t kGroups = 2;

enum class Trace : std::uint8_t {
  Blocks,
  Lanes,  // Also which lanes ran each block together.
};

program::Program generate(std::uint64_t seed, Trace trace);

// A word for each thread.
Bytes run(job::Device& device, const program::Program& program);

}  // namespace tilecheck::random_flow
