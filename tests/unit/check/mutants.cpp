#include "unit/check/mutants.h"

#include <utility>

#include "program/verify.h"

namespace tilecheck::check {
namespace {

using namespace program;

constexpr std::uint32_t kAssumedWaveSize = 32;

// Changes one instruction of a program, and may put others before it.
class Edit {
 public:
  Edit(Program& program, std::size_t block, std::size_t position)
      : program_(program), code_(program.blocks[block].instructions), position_(position) {}

  Instruction& instruction() { return code_[position_]; }
  std::size_t position() const { return position_; }

  ValueId word(std::uint32_t bits) {
    Bytes bytes(sizeof bits);
    write_unaligned(bytes.data(), bits);
    return append<ValueId>(program_.values, Value{{}, std::move(bytes)});
  }

  ValueId emit(Op op, std::vector<ValueId> operands, Attribute attribute = {}) {
    const auto result = append<ValueId>(program_.values, Value{});
    code_.insert(code_.begin() + static_cast<std::ptrdiff_t>(position_++),
                 {op, result, std::move(operands), std::move(attribute)});
    return result;
  }

  void become(Op op, std::vector<ValueId> operands) {
    instruction() = {op, instruction().result, std::move(operands)};
  }

  void shift(std::size_t operand, ValueId by) {
    const ValueId shifted = emit(Op::Add, {instruction().operands[operand], by});
    instruction().operands[operand] = shifted;
  }

  // What it gave is then unset.
  void drop() {
    if (const auto result = instruction().result) {
      program_.values[index_of(*result)].constant.emplace();
      program_.values[index_of(*result)].unset = {true};
    }
    code_.erase(code_.begin() + static_cast<std::ptrdiff_t>(position_));
  }

 private:
  Program& program_;
  std::vector<Instruction>& code_;
  std::size_t position_;
};

bool is_store(Op op) {
  return op == Op::BufferStore || op == Op::ArrayStore || op == Op::MatrixStore ||
         op == Op::SharedMatrixStore;
}

// By one element, or for a matrix by one row.
bool shift_index(const Program& program, Edit& edit) {
  const Instruction instruction = edit.instruction();
  const OpKind family = kind(instruction.op);
  if (family == OpKind::MatrixInBuffer || family == OpKind::MatrixInArray) {
    edit.shift(1, instruction.operands[2]);
  } else if (family == OpKind::BufferAccess || family == OpKind::ArrayAccess) {
    const Type type = program.type_of(instruction.result.value_or(instruction.operands.back()));
    const ValueId size = edit.word(type.matrix ? 1 : size_of(type.scalar) * type.length);
    const auto* buffer = std::get_if<BufferAccess>(&instruction.attribute);
    if (buffer == nullptr || buffer->addressing == Addressing::Raw) {
      edit.shift(buffer == nullptr ? 0 : 2, size);
    } else {
      edit.shift(1, edit.word(1));
    }
  } else if (instruction.op == Op::WaveReadLaneAt ||
             (family == OpKind::MatrixElement && instruction.op != Op::MatrixLength)) {
    edit.shift(1, edit.word(1));
  } else {
    return false;
  }
  return true;
}

bool fix_wave_size(const Program& program, Edit& edit) {
  const Op op = edit.instruction().op;
  if (kind(op) != OpKind::WaveId) return false;
  const ValueId whole = op == Op::LaneCount        ? edit.word(kAssumedWaveSize * kAssumedWaveSize)
                        : op == Op::GroupWaveCount ? edit.word(program.group_size())
                                                   : edit.emit(Op::GroupIndex, {});
  edit.become(op == Op::LaneIndex ? Op::URem : Op::UDiv, {whole, edit.word(kAssumedWaveSize)});
  return true;
}

// Whether the instruction has a place for that mistake.
bool apply(Mutation mutation, const Program& program, Edit& edit) {
  const Op op = edit.instruction().op;
  if (mutation == Mutation::ShiftIndex) return shift_index(program, edit);
  if (mutation == Mutation::FixWaveSize) return fix_wave_size(program, edit);
  const bool applies = mutation == Mutation::DropBarrier ? op == Op::Barrier
                       : mutation == Mutation::DropSplat ? op == Op::MatrixFill
                                                         : is_store(op);
  if (applies) edit.drop();
  return applies;
}

}  // namespace

std::vector<Mutant> mutants_of(const Program& program) {
  std::vector<Mutant> mutants;
  if (program.wave_size) {
    mutants.push_back({Mutation::FixWaveSize, "without [WaveSize]", program});
    mutants.back().program.wave_size.reset();
  }
  for (std::size_t block = 0; block < program.blocks.size(); ++block) {
    for (std::size_t i = 0; i < program.blocks[block].instructions.size(); ++i) {
      const Op op = program.blocks[block].instructions[i].op;
      if (is_pure(op) && kind(op) != OpKind::WaveId) continue;
      for (const auto& [mutation, verb] : {std::pair{Mutation::DropBarrier, "dropped"},
                                           {Mutation::DropSplat, "dropped"},
                                           {Mutation::DropStore, "dropped"},
                                           {Mutation::ShiftIndex, "shifted"},
                                           {Mutation::FixWaveSize, "fixed"}}) {
        Program changed = program;
        Edit edit(changed, block, i);
        if (!apply(mutation, changed, edit)) continue;
        verify(changed);
        mutants.push_back({mutation,
                           std::string(name(op)) + " " + std::to_string(i) + " of block " +
                               std::to_string(block) + " " + verb,
                           std::move(changed)});
      }
    }
  }
  return mutants;
}

Program with_groups_reversed(Program program, std::uint32_t groups) {
  for (std::size_t block = 0; block < program.blocks.size(); ++block) {
    for (std::size_t i = 0; i < program.blocks[block].instructions.size(); ++i) {
      Edit edit(program, block, i);
      const Op op = edit.instruction().op;
      if ((op != Op::GroupId && op != Op::DispatchThreadId) ||
          edit.instruction().get<Axis>() != Axis::X) {
        continue;
      }
      const ValueId group =
          edit.emit(Op::Sub, {edit.word(groups - 1), edit.emit(Op::GroupId, {}, Axis::X)});
      const ValueId start =
          edit.emit(Op::Mul, {group, edit.word(op == Op::GroupId ? 1 : program.threads[0])});
      edit.become(Op::Add, {start, op == Op::GroupId ? edit.word(0)
                                                     : edit.emit(Op::GroupThreadId, {}, Axis::X)});
      i = edit.position();
    }
  }
  return program;
}

}  // namespace tilecheck::check
