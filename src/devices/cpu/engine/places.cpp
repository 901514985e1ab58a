#include "devices/cpu/engine/places.h"

#include <fmt/core.h>

#include <algorithm>

#include "program/component.h"
#include "program/group_shared_rules.h"
#include "support/error.h"

namespace tilecheck::cpu {

void refuse_layout(std::uint32_t number) {
  throw InputError(fmt::format("the shader gives {} as a matrix layout; there are six", number));
}

Memory array_memory(Wave& wave, program::ArrayId id) {
  const program::Array& array = wave.launch.program.arrays[index_of(id)];
  const std::size_t start = wave.launch.array_starts[index_of(id)];
  switch (array.space) {
    case program::ArraySpace::GroupShared:
      return {wave.group.shared_memory.data() + start, array.size};
    case program::ArraySpace::Constant:
      // A verified program never stores to it.
      return {const_cast<std::uint8_t*>(array.initial.data()), array.initial.size()};
    case program::ArraySpace::Local: break;
  }
  const std::size_t unit = array.element.matrix ? register_shape(array.element).bytes() : 1;
  return {wave.lane_arrays.data() + start, array.size * unit};
}

Place group_shared_place(Wave& wave, const Step& step, std::uint32_t lane) {
  const auto& access = step.instruction->get<program::SharedMatrixAccess>();
  const program::Type& element = wave.launch.program.arrays[index_of(access.array)].element;
  const MatrixReference operands = matrix_reference(wave, step, lane);
  const Memory array = array_memory(wave, access.array);
  const std::uint64_t base = std::min<std::uint64_t>(operands.handle, array.size);

  const auto [stored, unit] =
      shared_storage(wave.launch.program, *step.instruction, wave.launch.group_shared_rules);
  Place place = buffer_place({array.data + base, array.size - base}, operands, stored);
  place.offset *= unit;
  place.stride *= unit;
  place.array_element =
      VectorType{component_type(element.scalar, program::Sign::Unsigned), element.length};
  return place;
}

Place vector_place(const Memory& view, std::uint32_t offset, ComponentType component) {
  return {.memory = view, .offset = offset, .stored = component};
}

std::uint64_t buffer_address(const Resource& resource, program::Addressing addressing,
                             std::uint32_t index, std::uint32_t offset) {
  if (addressing == program::Addressing::Raw || resource.binding == nullptr) return offset;
  const job::View& view = resource.binding->view;
  if (addressing == program::Addressing::Structured) {
    return std::uint64_t{index} * view.stride + offset;
  }
  return std::uint64_t{index} * view.format.channels * size_of(view.format.component);
}

}  // namespace tilecheck::cpu
