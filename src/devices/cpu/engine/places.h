#pragma once

#include <cstdint>

#include "devices/cpu/engine/wave.h"

// From an instruction's operands to the memory that they name.
namespace tilecheck::cpu {

// The first four operands of a matrix load or store. In group-shared memory the first is a base.
inline MatrixReference matrix_reference(Wave& wave, const Step& step, std::uint32_t lane) {
  const auto word = [&](std::size_t operand) {
    return wave.number(step.operands[operand]).word(lane);
  };
  return {word(0), word(1), word(2), word(3)};
}

[[noreturn]] void refuse_layout(std::uint32_t number);

inline Place buffer_place(const Memory& view, const MatrixReference& reference,
                          ComponentType component) {
  if (reference.layout > index_of(MatrixLayout::OuterProductOptimalTranspose)) {
    refuse_layout(reference.layout);
  }
  return {.memory = view,
          .offset = reference.offset,
          .stride = reference.stride,
          .layout = static_cast<MatrixLayout>(reference.layout),
          .stored = component};
}

// A group-shared array, or the first lane's copy of a local one.
Memory array_memory(Wave& wave, program::ArrayId id);

// Its memory starts at the base.
Place group_shared_place(Wave& wave, const Step& step, std::uint32_t lane);

Place vector_place(const Memory& view, std::uint32_t offset, ComponentType component);

// Where a lane's element of a buffer starts.
std::uint64_t buffer_address(const Resource& resource, program::Addressing addressing,
                             std::uint32_t index, std::uint32_t offset);

}  // namespace tilecheck::cpu
