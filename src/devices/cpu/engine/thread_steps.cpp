// LinAlg at Thread scope. The lanes that multiply by one matrix do so in one product.

#include <fmt/core.h>

#include "devices/cpu/engine/places.h"
#include "devices/cpu/engine/steps.h"
#include "devices/cpu/linalg/element_size.h"
#include "job/device.h"
#include "program/signature.h"

namespace tilecheck::cpu {
namespace {

using program::Op;

// Where element `index` of the first lane is in a register, and how far apart the lanes' are.
struct Packing {
  Packing(ComponentType type, std::uint32_t wave_size)
      : size(size_of(type)), per_scalar(elements_per_scalar(type)), lanes(wave_size) {}

  std::size_t lane_stride() const { return size * per_scalar; }
  std::size_t start(std::size_t index) const {
    return index / per_scalar * lanes * lane_stride() + index % per_scalar * size;
  }
  // Whether the register is already the vectors of these lanes.
  bool is_direct(LaneMask mask) const { return per_scalar == 1 && mask == LaneMask::below(lanes); }

  std::size_t size;
  std::size_t per_scalar;
  std::uint32_t lanes;
};

Vectors read_vectors(Wave& wave, Slot slot, VectorType type, LaneMask lanes, Scratch& scratch) {
  const Packing packing(type.component, wave.launch.wave_size);
  const std::uint8_t* const source = wave.number(slot).lanes();
  if (packing.is_direct(lanes)) return {type, packing.lanes, source};
  const std::uint32_t count = lanes.count();
  std::uint8_t* to = scratch.reserve(type.length * packing.size * count);
  with_element_size(packing.size, [&, stride = packing.lane_stride()](auto size) {
    for (std::uint32_t i = 0; i < type.length; ++i) {
      lanes.for_each([&, from = source + packing.start(i)](std::uint32_t lane) {
        std::memcpy(to, from + lane * stride, size);
        to += size;
      });
    }
  });
  return {type, count, scratch.data()};
}

// Calls compute(vectors), and puts those into the lanes of the result.
template <typename Compute>
void write_vectors(Wave& wave, Slot slot, VectorType type, LaneMask lanes, Compute compute) {
  const Packing packing(type.component, wave.launch.wave_size);
  std::uint8_t* const target = wave.number(slot).write_lanes();
  if (packing.is_direct(lanes)) return compute(MutableVectors{type, packing.lanes, target});
  thread_local Scratch scratch;
  const std::uint32_t count = lanes.count();
  compute(MutableVectors{type, count, scratch.reserve(type.length * packing.size * count)});
  const std::uint8_t* from = scratch.data();
  with_element_size(packing.size, [&, stride = packing.lane_stride()](auto size) {
    for (std::uint32_t i = 0; i < type.length; ++i) {
      lanes.for_each([&, to = target + packing.start(i)](std::uint32_t lane) {
        std::memcpy(to + lane * stride, from, size);
        from += size;
      });
    }
  });
}

LaneMask only(std::uint32_t lane) {
  LaneMask mask;
  mask.add(lane);
  return mask;
}

const MatrixType& matrix_type(const Wave& wave, program::ValueId value) {
  return *wave.launch.program.type_of(value).matrix;
}

const Step* load(Wave& wave, const Step& step) {
  Register& result = wave.number(step.result);
  bool uniform = true;
  for (const Slot slot : step.operands) uniform = uniform && wave.number(slot).is_uniform();
  if (uniform) {
    write_unaligned(result.write_one(), matrix_reference(wave, step, 0));
    return &step + 1;
  }
  std::uint8_t* const references = result.write_lanes();
  wave.active.for_each([&](std::uint32_t lane) {
    write_unaligned(references + lane * sizeof(MatrixReference),
                    matrix_reference(wave, step, lane));
  });
  return &step + 1;
}

const Step* mat_vec(Wave& wave, const Step& step) {
  thread_local Scratch inputs;
  thread_local Scratch biases;
  const auto& types = step.instruction->get<program::MatVec>();
  const MatrixType& type = matrix_type(wave, step.instruction->operands[0]);
  const Shape shape = type.shape;
  const Register& matrices = wave.number(step.operands[0]);
  for_each_value(matrices, wave.active, [&](std::uint32_t lane, LaneMask lanes) {
    const auto reference = read_unaligned<MatrixReference>(matrices.element(lane));
    MatVecOperands operands{
        .matrix = wave.group.thread_matrices.load(wave, type, reference),
        .layout = static_cast<MatrixLayout>(reference.layout),
        .input = read_vectors(wave, step.operands[1], {types.input, shape.columns}, lanes, inputs),
        .interpretation = types.interpretation};
    if (types.bias) {
      operands.bias =
          read_vectors(wave, step.operands[2], {*types.bias, shape.rows}, lanes, biases);
    }
    write_vectors(wave, step.result, {types.result, shape.rows}, lanes, [&](MutableVectors result) {
      wave.launch.operations.mat_vec(wave.caller, result, operands);
    });
  });
  return &step + 1;
}

// Copies these lanes of a whole wave's vectors. What `to` lacks starts as zeros.
void copy_lanes(Bytes& to, Vectors from, LaneMask lanes) {
  const std::size_t size = size_of(from.type.component);
  to.resize(from.type.length * size * from.count);
  lanes.for_each([&](std::uint32_t lane) {
    for (std::size_t at = lane * size; at < to.size(); at += from.count * size) {
      std::memcpy(&to[at], from.data + at, size);
    }
  });
}

void keep_factors(Wave& wave, const Step& step, ComponentType input, Shape shape) {
  thread_local Scratch scratch;
  OuterFactors& factors = wave.outer_factors[*step.instruction->result];
  factors.type = input;
  const LaneMask all = LaneMask::below(wave.launch.wave_size);
  for (const std::size_t i : {0, 1}) {
    const VectorType type{input, i == 0 ? shape.rows : shape.columns};
    copy_lanes(factors.vectors[i], read_vectors(wave, step.operands[i], type, all, scratch),
               wave.active);
  }
}

// The lanes that add to one matrix do so in one product, in which the others count as zeros.
void accumulate_by_wave(Wave& wave, const Step& step, const OuterFactors& factors,
                        const MatrixType& type) {
  const auto vectors = [&](std::size_t i, const Bytes& bytes) {
    const VectorType each{factors.type, i == 0 ? type.shape.rows : type.shape.columns};
    return Vectors{each, wave.launch.wave_size, bytes.data()};
  };
  Bytes sum(bytes_of(type));
  LaneMask left = wave.active;
  wave.active.for_each([&](std::uint32_t first) {
    if (!left.has(first)) return;
    const MatrixReference target = matrix_reference(wave, step, first);
    LaneMask lanes;
    left.for_each([&](std::uint32_t lane) {
      if (matrix_reference(wave, step, lane) == target) lanes.add(lane);
    });
    left = left.without(lanes);
    std::array<Bytes, 2> own;
    for (const std::size_t i : {0, 1}) copy_lanes(own[i], vectors(i, factors.vectors[i]), lanes);
    wave.launch.operations.outer_product(wave.caller, {type, sum.data()}, vectors(0, own[0]),
                                         vectors(1, own[1]));
    accumulate_to_buffer(wave, target, {type, sum.data()});
  });
}

const Step* outer_product(Wave& wave, const Step& step) {
  thread_local Scratch first;
  thread_local Scratch second;
  const ComponentType input = step.instruction->get<program::Interpretation>().type;
  const MatrixType& type = matrix_type(wave, *step.instruction->result);
  if (wave.launch.operations.sums_outer_products(wave.caller, {input, input, type.component})) {
    keep_factors(wave, step, input, type.shape);
  }
  std::uint8_t* const matrices = wave.number(step.result).write_lanes();
  wave.active.for_each([&](std::uint32_t lane) {
    wave.launch.operations.outer_product(
        wave.caller, {type, matrices + lane * bytes_of(type)},
        read_vectors(wave, step.operands[0], {input, type.shape.rows}, only(lane), first),
        read_vectors(wave, step.operands[1], {input, type.shape.columns}, only(lane), second));
  });
  return &step + 1;
}

const Step* convert_vectors(Wave& wave, const Step& step) {
  thread_local Scratch scratch;
  const auto& types = step.instruction->get<program::Conversion>();
  const std::uint32_t length =
      wave.number(step.operands[0]).shape().length * elements_per_scalar(types.from);
  const Vectors source =
      read_vectors(wave, step.operands[0], {types.from, length}, wave.active, scratch);
  if (length % elements_per_scalar(types.to) != 0) {
    Register& padded = wave.number(step.result);
    std::memset(padded.write_lanes(), 0, padded.shape().bytes() * wave.launch.wave_size);
  }
  write_vectors(wave, step.result, {types.to, length}, wave.active, [&](MutableVectors result) {
    wave.launch.operations.convert_vectors(wave.caller, result, source);
  });
  return &step + 1;
}

const Step* accumulate_matrices(Wave& wave, const Step& step) {
  const MatrixType& type = matrix_type(wave, step.instruction->operands[4]);
  const auto factors = wave.outer_factors.find(step.instruction->operands[4]);
  if (factors != wave.outer_factors.end()) {
    accumulate_by_wave(wave, step, factors->second, type);
    return wave.after_writes(step);
  }
  wave.active.for_each([&](std::uint32_t lane) {
    accumulate_to_buffer(wave, matrix_reference(wave, step, lane),
                         {type, wave.number(step.operands[4]).element(lane)});
  });
  return wave.after_writes(step);
}

const Step* accumulate_vectors(Wave& wave, const Step& step) {
  thread_local Scratch scratch;
  const VectorType type{step.instruction->get<program::VectorAccess>().type,
                        wave.number(step.operands[2]).shape().length};
  wave.active.for_each([&](std::uint32_t lane) {
    const Resource& resource = wave.launch.resources[wave.number(step.operands[0]).word(lane)];
    const Place place =
        vector_place(resource.writable, wave.number(step.operands[1]).word(lane), type.component);
    const Vectors vector = read_vectors(wave, step.operands[2], type, only(lane), scratch);
    const auto add = [operations = &wave.launch.operations, caller = wave.caller, type,
                      place](ByteSpan elements) {
      operations->accumulate_vector(caller, {type, 1, elements.data()}, place);
    };
    wave.group.turn.make_in_turn(
        resource.buffer, {vector.data, std::size_t{type.length} * size_of(type.component)}, add);
  });
  return wave.after_writes(step);
}

}  // namespace

void choose_thread_operation(Step& step, const program::Program& program) {
  const program::Instruction& instruction = *step.instruction;
  const auto with_matrix = [&](StepFunction function, program::ValueId matrix, MatrixUse use) {
    const MatrixType& type = *program.type_of(matrix).matrix;
    if (type.use == use) return function;
    throw job::Declined(fmt::format("{} of a {} is not supported: its use must be {}",
                                    name(instruction.op), describe(type), spec_name(use)));
  };
  switch (instruction.op) {
    case Op::MatrixLoad: step.run = with_matrix(load, *instruction.result, MatrixUse::A); break;
    case Op::MatVec: step.run = with_matrix(mat_vec, instruction.operands[0], MatrixUse::A); break;
    case Op::OuterProduct:
      step.run = with_matrix(outer_product, *instruction.result, MatrixUse::Accumulator);
      break;
    case Op::MatrixAccumulateStore:
      step.run = with_matrix(accumulate_matrices, instruction.operands[4], MatrixUse::Accumulator);
      break;
    case Op::Convert: step.run = convert_vectors; break;
    default: step.run = accumulate_vectors;
  }
}

}  // namespace tilecheck::cpu
