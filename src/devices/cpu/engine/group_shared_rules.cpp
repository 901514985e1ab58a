#include "devices/cpu/engine/group_shared_rules.h"

#include <fmt/core.h>

#include "program/component.h"

namespace tilecheck::cpu {

ComponentType group_shared_type(GroupSharedRules rules, program::Scalar array,
                                ComponentType matrix) {
  if (rules == GroupSharedRules::Current) return matrix;
  // DXIL's arrays have no sign, so they take the matrix's.
  return component_type(array, program::sign_of(matrix));
}

std::optional<std::string> group_shared_note(const program::Program& program,
                                             GroupSharedRules rules) {
  for (const program::Block& block : program.blocks) {
    for (const program::Instruction& instruction : block.instructions) {
      const auto* access = std::get_if<program::SharedMatrixAccess>(&instruction.attribute);
      if (access == nullptr) continue;
      const program::Array& array = program.arrays[index_of(access->array)];
      const ComponentType converted =
          group_shared_type(GroupSharedRules::Preview, array.element.scalar, access->target);
      if (converted == access->target) continue;
      return fmt::format("the {} matrix in group-shared array '{}' followed the {}",
                         spec_name(access->target), array.name,
                         rules == GroupSharedRules::Current
                             ? "current rules: offset and stride count the matrix's elements, and "
                               "the array holds their bits"
                             : "preview rules: offset and stride count the array's elements, and "
                               "values are converted");
    }
  }
  return std::nullopt;
}

}  // namespace tilecheck::cpu
