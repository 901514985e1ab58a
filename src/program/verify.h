#pragma once

#include <cstdint>

#include "program/program.h"

namespace tilecheck::program {

inline constexpr std::uint32_t kMaxMatrixElements = 1U << 22;
inline constexpr std::uint32_t kMaxArrayBytes = 64U << 20;  // Of all arrays of numbers together.
inline constexpr std::uint32_t kMaxMatricesInArrays = 4096;
inline constexpr std::uint32_t kMaxValues = 1U << 22;
inline constexpr std::uint32_t kMaxBlocks = 1U << 18;
// The numbers and local arrays of all of a group's threads, in whole waves of the largest size.
inline constexpr std::uint64_t kMaxGroupStateBytes = 2ULL << 30;

// Checks every id, operand count, type, shape, attribute and size limit, and throws InputError
// naming the first that is wrong. The CPU device relies on this for memory safety, so a program
// made from outside input must pass it. Each value must be defined exactly once; that a definition
// dominates its uses is left to the front end.
void verify(const Program& program);

}  // namespace tilecheck::program
