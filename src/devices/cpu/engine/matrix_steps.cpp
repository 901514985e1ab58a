// LinAlg at Wave and ThreadGroup scope. An operation is done once for its team of waves, with the
// operands of the team's first active lane.

#include <algorithm>

#include "devices/cpu/engine/places.h"
#include "devices/cpu/engine/steps.h"

namespace tilecheck::cpu {
namespace {

using program::Op;

// Joins what the waves' threads hold, if they have changed the matrix.
void assemble(Team team, Slot slot) {
  MatrixRegister& whole = team.front()->matrix(slot);
  const Team others = team.subspan(1);
  if (std::all_of(others.begin(), others.end(),
                  [&](Wave* wave) { return wave->matrix(slot).shares_with(whole); })) {
    return;
  }
  for (Wave* wave : others) {
    whole.merge(wave->matrix(slot), wave->launched, wave->caller, wave->choices());
  }
  for (Wave* wave : others) wave->matrix(slot) = whole;
}

Matrix operand(Team team, const Step& step, std::size_t index) {
  if (team.size() > 1) assemble(team, step.operands[index]);
  return team.front()->matrix(step.operands[index]).read();
}

// The last result's storage is used again, unless another value still has it.
MutableMatrix result(Team team, const Step& step) {
  MatrixRegister& own = team.front()->matrix(step.result);
  own.set_source(++team.front()->group.matrices_made);
  if (team.size() == 1) return own.write();
  for (Wave* wave : team.subspan(1)) wave->matrix(step.result).clear();
  const MutableMatrix matrix = own.write();
  for (Wave* wave : team.subspan(1)) wave->matrix(step.result) = own;
  return matrix;
}

void fill(Team team, const Step& step) {
  Wave& wave = *team.front();
  const Elements value{step.instruction->get<program::Interpretation>().type,
                       wave.number(step.operands[0]).element(wave.active.first())};
  wave.launch.operations.fill(wave.caller, result(team, step), value);
}

void cast(Team team, const Step& step) {
  const Wave& wave = *team.front();
  wave.launch.operations.cast(wave.caller, result(team, step), operand(team, step, 0),
                              step.instruction->get<program::MatrixCast>().transpose);
}

void load(Team team, const Step& step) {
  Wave& wave = *team.front();
  const MatrixReference from = matrix_reference(wave, step, wave.active.first());
  const Resource& resource = wave.launch.resources[from.handle];
  const MatrixType& type = wave.matrix(step.result).type();
  const std::uint64_t row_bytes = std::uint64_t{type.shape.columns} * size_of(type.component);
  if (wave.launch.loads_in_place && resource.is_constant && from.stride == row_bytes &&
      from.layout == index_of(MatrixLayout::RowMajor) &&
      from.offset + row_bytes * type.shape.rows <= resource.readable.size) {
    ++wave.group.matrices_made;
    for (Wave* member : team) {
      member->matrix(step.result).borrow(resource.readable.data + from.offset);
      member->matrix(step.result).set_source(wave.group.matrices_made);
    }
    return;
  }
  wave.launch.operations.load(wave.caller, result(team, step),
                              buffer_place(resource.readable, from, type.component));
}

void store(Team team, const Step& step) {
  Wave& wave = *team.front();
  const MatrixReference to = matrix_reference(wave, step, wave.active.first());
  const Matrix matrix = operand(team, step, 4);
  if (step.instruction->op != Op::MatrixStore) return accumulate_to_buffer(wave, to, matrix);
  const Memory& view = wave.launch.resources[to.handle].writable;
  wave.launch.operations.store(wave.caller, matrix, buffer_place(view, to, matrix.type.component));
}

void load_group_shared(Team team, const Step& step) {
  Wave& wave = *team.front();
  wave.launch.operations.load(wave.caller, result(team, step),
                              group_shared_place(wave, step, wave.active.first()));
}

void store_group_shared(Team team, const Step& step) {
  Wave& wave = *team.front();
  const Matrix matrix = operand(team, step, 4);
  const Place place = group_shared_place(wave, step, wave.active.first());
  if (step.instruction->op == Op::SharedMatrixStore) {
    return wave.launch.operations.store(wave.caller, matrix, place);
  }
  wave.launch.operations.accumulate_store(wave.caller, matrix, place);
}

void multiply(Team team, const Step& step) {
  const Wave& wave = *team.front();
  std::optional<Matrix> accumulator;
  if (step.operands.size() == 3) accumulator = operand(team, step, 2);
  wave.launch.operations.multiply(wave.caller, result(team, step), operand(team, step, 0),
                                  operand(team, step, 1), accumulator);
}

void accumulate(Team team, const Step& step) {
  const Wave& wave = *team.front();
  wave.launch.operations.accumulate(wave.caller, result(team, step), operand(team, step, 0),
                                    operand(team, step, 1));
}

template <TeamFunction kOperation>
[[gnu::flatten]] const Step* in_one_wave(Wave& wave, const Step& step) {
  Wave* const alone = &wave;
  kOperation(Team(&alone, 1), step);
  return wave.after_writes(step);
}

template <TeamFunction kOperation>
void choose_scope(Step& step, MatrixScope scope) {
  if (scope == MatrixScope::Wave) {
    step.run = in_one_wave<kOperation>;
  } else {
    step.run = wait_for_group;
    step.together = kOperation;
  }
}

// Calls visit(lane, its index) for the active lanes.
template <typename Visit>
void for_each_element(Wave& wave, const Step& step, Visit visit) {
  const MatrixScope scope = wave.matrix(step.operands[0]).type().scope;
  const Register& index = wave.number(step.operands[1]);
  wave.active.for_each([&](std::uint32_t lane) {
    visit(lane, ElementIndex{thread_in_scope(wave.caller, scope, lane), index.word(lane)});
  });
}

const Step* length(Wave& wave, const Step& step) {
  const MatrixType& type = wave.matrix(step.operands[0]).type();
  std::uint8_t* const lengths = wave.number(step.result).write_lanes();
  wave.active.for_each([&](std::uint32_t lane) {
    const std::uint32_t thread = thread_in_scope(wave.caller, type.scope, lane);
    write_unaligned(lengths + 4 * lane, wave.launch.operations.length(wave.caller, type, thread));
  });
  return &step + 1;
}

const Step* get_coordinate(Wave& wave, const Step& step) {
  const MatrixType& type = wave.matrix(step.operands[0]).type();
  std::uint8_t* const rows = wave.number(step.result).write_lanes();
  std::uint8_t* const columns = rows + 4 * wave.launch.wave_size;
  for_each_element(wave, step, [&](std::uint32_t lane, ElementIndex index) {
    const Coordinate at = wave.launch.operations.coordinate(wave.caller, type, index);
    write_unaligned(rows + 4 * lane, at.row);
    write_unaligned(columns + 4 * lane, at.column);
  });
  return &step + 1;
}

const Step* get(Wave& wave, const Step& step) {
  const Matrix matrix = wave.matrix(step.operands[0]).read_by_threads(wave.choices());
  std::uint8_t* const values = wave.number(step.result).write_lanes();
  const std::size_t size = size_of(matrix.type.component);
  for_each_element(wave, step, [&](std::uint32_t lane, ElementIndex index) {
    wave.launch.operations.get(wave.caller, values + lane * size, matrix, index);
  });
  return &step + 1;
}

const Step* set(Wave& wave, const Step& step) {
  MatrixRegister& changed = wave.matrix(step.result);
  changed = wave.matrix(step.operands[0]);
  if (step.is_last_use) wave.matrix(step.operands[0]).clear();
  const MutableMatrix matrix = changed.change_by_threads(wave.choices());
  const Register& value = wave.number(step.operands[2]);
  for_each_element(wave, step, [&](std::uint32_t lane, ElementIndex index) {
    wave.launch.operations.set(wave.caller, matrix, index, value.element(lane));
  });
  return &step + 1;
}

const Step* accumulator_layout(Wave& wave, const Step& step) {
  const MatrixUse use = wave.launch.operations.accumulator_layout(wave.caller);
  write_unaligned(wave.number(step.result).write_one(), static_cast<std::uint32_t>(use));
  return &step + 1;
}

StepFunction lane_function(Op op) {
  switch (op) {
    case Op::MatrixLength: return length;
    case Op::MatrixGetCoordinate: return get_coordinate;
    case Op::MatrixGet: return get;
    case Op::MatrixSet: return set;
    case Op::AccumulatorLayout: return accumulator_layout;
    default: return nullptr;
  }
}

}  // namespace

void accumulate_to_buffer(Wave& wave, const MatrixReference& to, const Matrix& matrix) {
  const Resource& resource = wave.launch.resources[to.handle];
  const auto add =
      [operations = &wave.launch.operations, caller = wave.caller, type = matrix.type,
       place = buffer_place(resource.writable, to, matrix.type.component)](ByteSpan elements) {
        operations->accumulate_store(caller, {type, elements.data()}, place);
      };
  wave.group.turn.make_in_turn(resource.buffer, {matrix.data, bytes_of(matrix.type)}, add);
}

void choose_matrix_operation(Step& step, const program::Program& program) {
  const program::Instruction& instruction = *step.instruction;
  step.run = lane_function(instruction.op);
  if (step.run != nullptr) return;
  const program::ValueId matrix = instruction.result.value_or(instruction.operands.back());
  const MatrixScope scope = program.type_of(matrix).matrix->scope;
  switch (instruction.op) {
    case Op::MatrixFill: return choose_scope<fill>(step, scope);
    case Op::MatrixCast: return choose_scope<cast>(step, scope);
    case Op::MatrixLoad: return choose_scope<load>(step, scope);
    case Op::MatrixStore:
    case Op::MatrixAccumulateStore: return choose_scope<store>(step, scope);
    case Op::SharedMatrixLoad: return choose_scope<load_group_shared>(step, scope);
    case Op::SharedMatrixStore:
    case Op::SharedMatrixAccumulate: return choose_scope<store_group_shared>(step, scope);
    case Op::MatrixMultiply: return choose_scope<multiply>(step, scope);
    default: return choose_scope<accumulate>(step, scope);
  }
}

}  // namespace tilecheck::cpu
