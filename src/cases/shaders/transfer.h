#pragma once

#include "cases/data/moved_values.h"
#include "cases/shaders/memory.h"
#include "spec/limits.h"

namespace tilecheck::cases {

// Waves or groups load a matrix each, and store it somewhere else. Two faults cannot undo each
// other if the two sides have another layout, offset or stride.
struct Transfer {
  MatrixType type;
  Memory from = Memory::Buffer;
  Memory to = Memory::RwBuffer;
  // Their counts are left at 1. Up to kPaddedSource and kPaddedDestination, offsets and paddings
  // do not change the shader.
  Arrangement source;
  Arrangement destination;
  Values values = Values::Distinct;
  std::uint32_t alignment = kMatrixAlignment;
  bool literal_places = false;  // Offsets and strides are constants, which a compiler may exploit.
  bool alone = false;  // One wave or group, where there would be up to two waves in two groups.
};

inline constexpr Arrangement kPaddedSource{.offset = 384, .padding = 16};
inline constexpr Arrangement kPaddedDestination{.offset = 128, .padding = 48};

// Whether the arrays can hold the type, and group-shared memory the arrays.
bool is_possible(const Transfer& transfer);

// Adds the rules and the procedure.
Case transfer_case(CaseBuilder builder, const Transfer& transfer);

}  // namespace tilecheck::cases
