#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "caps/capabilities.h"
#include "program/program.h"

namespace tilecheck::caps {

struct Requirement {
  Query query;
  // The layout that a vector-matrix product's matrix is loaded from. A transposed one needs
  // TRANSPOSE, and EMULATED_INPUTS allows only MulOptimal.
  std::optional<MatrixLayout> layout;

  auto operator<=>(const Requirement&) const = default;
};

// What the program's own operations need at this wave size, each once.
std::vector<Requirement> requirements(const program::Program& program, std::uint32_t wave_size);

// The sum of the program's group-shared arrays.
std::uint64_t group_shared_bytes(const program::Program& program);

std::string describe(const Requirement& requirement);

}  // namespace tilecheck::caps
