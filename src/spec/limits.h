#pragma once

#include <array>
#include <cstdint>

#include "spec/matrix.h"

namespace tilecheck {

inline constexpr std::array<std::uint32_t, 6> kWaveSizes = {4, 8, 16, 32, 64, 128};
inline constexpr std::uint32_t kMaxGroupSize = 1024;
inline constexpr std::uint32_t kMaxGroupsPerAxis = 65535;
inline constexpr std::uint32_t kMaxVectorLength = 1024;
// What a shader may use without a GroupSharedLimit attribute.
inline constexpr std::uint32_t kDefaultGroupSharedBytes = 32768;

// In bytes, and legal in every known revision of the specification.
inline constexpr std::uint32_t kMatrixAlignment = 128;
inline constexpr std::uint32_t kStrideAlignment = 16;
inline constexpr std::uint32_t kVectorAccumulateAlignment = 64;
// The start that newer drafts allow at Wave and ThreadGroup scope.
inline constexpr std::uint32_t kRelaxedMatrixAlignment = 4;

// K is the columns of an A matrix and the rows of a B matrix.
constexpr std::uint32_t min_k(MatrixScope scope) {
  return scope == MatrixScope::ThreadGroup ? 1 : 4;
}

constexpr std::uint32_t max_k(MatrixScope scope) {
  return scope == MatrixScope::ThreadGroup ? 1024 : 128;
}

}  // namespace tilecheck
