#include "program/group_shared_rules.h"

#include <fmt/core.h>

#include <variant>

#include "program/component.h"
#include "support/ids.h"

namespace tilecheck::program {
namespace {

constexpr std::uint32_t kWordBytes = 4;

const Array& array_of(const Program& program, const Instruction& instruction) {
  return program.arrays[index_of(instruction.get<SharedMatrixAccess>().array)];
}

// Nobody wants FP8 values rounded to integers. An integer matrix is taken to be converted, as the
// proposal said, unless the array has room for it only when it is packed.
bool is_packed_in_preview(const Program& program, const Instruction& instruction) {
  if (!keeps_bytes_in_words(program, instruction)) return false;
  const ValueId matrix = instruction.result.value_or(instruction.operands.back());
  return is_fp8(instruction.get<SharedMatrixAccess>().target) ||
         array_of(program, instruction).size / kWordBytes <
             program.type_of(matrix).matrix->shape.elements();
}

bool depends_on_rules(const Program& program, const Instruction& instruction) {
  return std::holds_alternative<SharedMatrixAccess>(instruction.attribute) &&
         shared_storage(program, instruction, GroupSharedRules::Current) !=
             shared_storage(program, instruction, GroupSharedRules::Preview);
}

const Instruction* first_where(const Program& program,
                               bool (*holds)(const Program&, const Instruction&)) {
  for (const Block& block : program.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (holds(program, instruction)) return &instruction;
    }
  }
  return nullptr;
}

std::string meaning(const Program& program, const Instruction& instruction,
                    GroupSharedRules rules) {
  if (rules == GroupSharedRules::Current) {
    return "current rules: offset and stride count the matrix's elements, and the array holds "
           "their bits";
  }
  return fmt::format("preview rules: offset and stride count the array's elements, and {}{}",
                     is_packed_in_preview(program, instruction) ? "each holds four of the matrix's"
                                                                : "values are converted",
                     keeps_bytes_in_words(program, instruction)
                         ? "; drivers differ on 8-bit tiles in word arrays"
                         : "");
}

}  // namespace

SharedStorage shared_storage(const Program& program, const Instruction& instruction,
                             GroupSharedRules rules) {
  const ComponentType target = instruction.get<SharedMatrixAccess>().target;
  if (rules == GroupSharedRules::Current) return {target, size_of(target)};
  if (is_packed_in_preview(program, instruction)) return {target, kWordBytes};
  // DXIL's arrays have no sign, so they take the matrix's.
  const Scalar scalar = array_of(program, instruction).element.scalar;
  return {component_type(scalar, sign_of(target)), size_of(scalar)};
}

bool keeps_bytes_in_words(const Program& program, const Instruction& instruction) {
  const auto* access = std::get_if<SharedMatrixAccess>(&instruction.attribute);
  return access != nullptr && size_of(access->target) == 1 &&
         array_of(program, instruction).element.scalar == Scalar::I32;
}

std::optional<std::string> group_shared_note(const Program& program, GroupSharedRules rules) {
  const Instruction* affected = first_where(program, keeps_bytes_in_words);
  if (affected == nullptr) affected = first_where(program, depends_on_rules);
  if (affected == nullptr) return std::nullopt;
  return fmt::format("the {} matrix in group-shared array '{}' followed the {}",
                     spec_name(affected->get<SharedMatrixAccess>().target),
                     array_of(program, *affected).name, meaning(program, *affected, rules));
}

}  // namespace tilecheck::program
