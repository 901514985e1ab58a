#pragma once

#include <cstdint>

#include "devices/cpu/engine/launch.h"

namespace tilecheck::cpu {

// Runs all the groups of a dispatch. Each thread takes them in order, and starts another beside
// those it has only while they all delay their writes. The bytes that a shader without a data race
// leaves depend on the seed, and not on the number of threads.
void run_groups(const Launch& launch, unsigned threads, std::uint64_t seed);

}  // namespace tilecheck::cpu
