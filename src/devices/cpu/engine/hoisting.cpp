#include "devices/cpu/engine/hoisting.h"

#include <algorithm>
#include <utility>

namespace tilecheck::cpu {
namespace {

using program::Instruction;
using program::Op;
using program::ValueId;

struct Definition {
  std::uint32_t block = 0;  // A constant counts as in the entry block.
  bool is_constant_buffer = false;
};

bool is_pure(const Instruction& instruction, const program::Program& program,
             const std::vector<Definition>& definitions) {
  if (instruction.op == Op::BufferLoad) {
    return definitions[index_of(instruction.operands[0])].is_constant_buffer;
  }
  return program::is_pure(instruction.op) && !program.type_of(*instruction.result).matrix;
}

}  // namespace

void hoist_invariants(program::BlockOrder& order, const program::Program& program,
                      const std::function<bool(const Instruction&)>& must_stay) {
  std::vector<Definition> definitions(order.types.size());
  for (std::uint32_t here = 0; here < order.blocks.size(); ++here) {
    program::BlockOrder::Block& block = order.blocks[here];
    for (const ValueId parameter : block.parameters) definitions[index_of(parameter)] = {here};
    for (const Instruction* instruction : std::exchange(block.instructions, {})) {
      std::uint32_t home = here;
      if (block.loop && is_pure(*instruction, program, definitions) && !must_stay(*instruction)) {
        std::uint32_t earliest = 0;
        for (const ValueId operand : instruction->operands) {
          earliest = std::max(earliest, definitions[index_of(operand)].block);
        }
        // It must leave a loop, and enter none.
        const bool is_outward = order.widest_loop(here, earliest) != nullptr &&
                                order.widest_loop(earliest, here) == nullptr;
        if (is_outward) home = earliest;
      }
      order.blocks[home].instructions.push_back(instruction);
      if (!instruction->result) continue;
      const auto* range = std::get_if<program::RangeId>(&instruction->attribute);
      definitions[index_of(*instruction->result)] = {
          home, range != nullptr &&
                    program.resources[index_of(*range)].kind == program::ResourceKind::Constant};
    }
  }
}

}  // namespace tilecheck::cpu
