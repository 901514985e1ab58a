// The LinAlg operations of proposal 0035, in every dialect. DXIL's integers have no sign, so where
// an operation does not give one, a number takes the sign of the type that it is to become.

#include <fmt/core.h>

#include "dxil/intrinsics.h"
#include "program/component.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::dxil {
namespace {

using program::Interpretation;
using program::Sign;
using program::sign_of;

ComponentType component_operand(const Call& call, std::size_t operand) {
  const auto type = component_type_numbered(call.literal(operand));
  if (!type) call.fail_on(operand);
  if (type == ComponentType::BFloat16) narrow_dialects(call.shader.module, kMainDialects);
  return *type;
}

Sign sign_operand(const Call& call, std::size_t operand) {
  return call.literal(operand) == 0 ? Sign::Unsigned : Sign::Signed;
}

program::ArrayId array_operand(const Call& call, std::size_t operand) {
  Module& module = call.shader.module;
  const program::ArrayId array = call.operands[operand].array;
  const bool holds_vectors = module.program.arrays.at(index_of(array)).element.length > 1;
  if (holds_vectors) narrow_dialects(module, kMainDialects);
  return array;
}

MatrixType matrix_of(const Call& call, const Type& type) {
  if (!type.matrix) throw InputError(fmt::format("dx.op.{} must give a matrix", call.name));
  return *type.matrix;
}

MatrixType matrix_operand(const Call& call) {
  return matrix_of(call, call.out.type_of(call[0]));
}

ComponentType native_component(const Call& call, Scalar scalar, Sign sign) {
  if (scalar <= Scalar::I8) refuse(fmt::format("dx.op.{} on booleans or bytes", call.name));
  return component_type(scalar, sign);
}

// What a vector of `length` elements holds if it is labelled `label`. The public header also puts
// a packed type's label on native vectors, which are then to be converted.
ComponentType contents(const Call& call, ValueId vector, std::uint32_t length,
                       ComponentType label) {
  const Type type = call.out.type_of(vector);
  const bool is_packed = !is_native(label) && type.scalar == Scalar::I32 &&
                         type.length == VectorType{label, length}.scalars();
  return is_packed ? label : native_component(call, type.scalar, sign_of(label));
}

// The previews take the alignment as an ordinary argument, which need not be constant.
std::uint32_t alignment_operand(const Call& call, std::size_t operand) {
  return static_cast<std::uint32_t>(call.out.known(call[operand]).value_or(0));
}

template <Op kOp>
Values direct(Call& call) {
  return {call.out.emit(kOp, call.result(), call.range(0, call.operands.size()))};
}

// Operands: (whether the inputs are signed), then a scalar or two vectors.
template <Op kOp, std::size_t kInputs>
Values from_numbers(Call& call) {
  const std::size_t first = call.operands.size() - kInputs;
  const ComponentType component = matrix_of(call, call.result()).component;
  const Sign sign = first == 0 ? sign_of(component) : sign_operand(call, 0);
  const Interpretation input{native_component(call, call.out.type_of(call[first]).scalar, sign)};
  return {call.out.emit(kOp, call.result(), call.range(first, kInputs), input)};
}

Values cast(Call& call) {
  return {call.out.emit(Op::MatrixCast, call.result(), {call[0]},
                        program::MatrixCast{.transpose = call.literal(1) != 0})};
}

Values load_from_buffer(Call& call) {
  return {call.out.emit(Op::MatrixLoad, call.result(), call.range(0, 4),
                        program::MatrixAccess{alignment_operand(call, 4)})};
}

template <Op kOp>
Values write_to_buffer(Call& call) {
  call.out.perform(kOp, {call[1], call[2], call[3], call[4], call[0]},
                   program::MatrixAccess{alignment_operand(call, 5)});
  return {};
}

Values load_from_array(Call& call) {
  const ComponentType component = matrix_of(call, call.result()).component;
  return {call.out.emit(Op::SharedMatrixLoad, call.result(), call.range(0, 4),
                        program::SharedMatrixAccess{array_operand(call, 0), component})};
}

template <Op kOp>
Values write_to_array(Call& call) {
  call.out.perform(
      kOp, {call[1], call[2], call[3], call[4], call[0]},
      program::SharedMatrixAccess{array_operand(call, 1), matrix_operand(call).component});
  return {};
}

Values accumulate_to_array_as(Call& call) {
  call.out.perform(Op::SharedMatrixAccumulate, {call[1], call[3], call[4], call[5], call[0]},
                   program::SharedMatrixAccess{array_operand(call, 1), component_operand(call, 2)});
  return {};
}

// Operands: matrix, whether the result is signed, input, interpretation, (bias, (its label)).
Values matrix_vector(Call& call) {
  constexpr std::size_t kBias = 4;
  constexpr std::size_t kBiasLabel = 5;
  const Shape shape = matrix_operand(call).shape;
  const ComponentType interpretation = component_operand(call, 3);
  program::MatVec types{
      .input = contents(call, call[2], shape.columns, interpretation),
      .interpretation = interpretation,
      .result = native_component(call, call.result().scalar, sign_operand(call, 1))};
  Values operands = {call[0], call[2]};
  if (call.operands.size() > kBias) {
    const bool is_labelled = call.operands.size() > kBiasLabel;
    const ComponentType label = is_labelled ? component_operand(call, kBiasLabel) : types.result;
    types.bias = contents(call, call[kBias], shape.rows, label);
    // The first preview labels a native bias with the matrix's type, which says nothing of it.
    if (types.bias != label) types.bias = contents(call, call[kBias], shape.rows, types.result);
    operands.push_back(call[kBias]);
  }
  return {call.out.emit(Op::MatVec, call.result(), std::move(operands), types)};
}

Values convert(Call& call) {
  return {
      call.out.emit(Op::Convert, call.result(), {call[0]},
                    program::Conversion{component_operand(call, 1), component_operand(call, 2)})};
}

// The handle is followed by the offset and the alignment.
template <std::size_t kHandle, std::size_t kVector>
Values accumulate_vector(Call& call) {
  const ComponentType type =
      native_component(call, call.out.type_of(call[kVector]).scalar, Sign::Signed);
  call.out.perform(Op::VectorAccumulate, {call[kHandle], call[kHandle + 1], call[kVector]},
                   program::VectorAccess{type, alignment_operand(call, kHandle + 2)});
  return {};
}

constexpr DialectSet kPreview = {Dialect::Preview};
constexpr DialectSet kWithTargetType = {Dialect::Main};
constexpr DialectSet kNoTargetType = {Dialect::Preview, Dialect::Bitwise, Dialect::Signed,
                                      Dialect::Renumbered};
constexpr DialectSet kWithSigns = DialectSet::from(Dialect::Signed);
constexpr DialectSet kNoSigns = DialectSet::from(Dialect::Preview, Dialect::Bitwise);

constexpr auto kFill = from_numbers<Op::MatrixFill, 1>;
constexpr auto kOuterProduct = from_numbers<Op::OuterProduct, 2>;
constexpr auto kAccumulateToArray = write_to_array<Op::SharedMatrixAccumulate>;

constexpr Intrinsic kIntrinsics[] = {
    {"linAlgFillMatrix", "n", kFill, {}, kNoSigns},
    {"linAlgFillMatrix", "cn", kFill, {}, kWithSigns},
    {"linAlgCopyConvertMatrix", "mc", cast},
    {"linAlgMatrixLoadFromDescriptor", "hnnnn", load_from_buffer},
    {"linAlgMatrixStoreToDescriptor", "mhnnnn", write_to_buffer<Op::MatrixStore>},
    {"linAlgMatrixAccumulateToDescriptor", "mhnnnn", write_to_buffer<Op::MatrixAccumulateStore>},
    {"linAlgMatrixLoadFromMemory", "pnnn", load_from_array},
    {"linAlgMatrixStoreToMemory", "mpnnn", write_to_array<Op::SharedMatrixStore>},
    {"linAlgMatrixAccumulateToMemory", "mpnnn", kAccumulateToArray, {}, kNoTargetType},
    {"linAlgMatrixAccumulateToMemory", "mpcnnn", accumulate_to_array_as, {}, kWithTargetType},
    {"linAlgMatrixLength", "m", direct<Op::MatrixLength>},
    {"linAlgMatrixGetCoordinate", "mn", direct<Op::MatrixGetCoordinate>},
    {"linAlgMatrixGetElement", "mn", direct<Op::MatrixGet>},
    {"linAlgMatrixSetElement", "mnn", direct<Op::MatrixSet>},
    {"linAlgMatrixQueryAccumulatorLayout", "", direct<Op::AccumulatorLayout>},
    {"linAlgMatrixMultiply", "mm", direct<Op::MatrixMultiply>},
    {"linAlgMatrixMultiplyAccumulate", "mmm", direct<Op::MatrixMultiply>},
    {"linAlgMatrixAccumulate", "mm", direct<Op::MatrixAccumulate>},
    {"linAlgMatVecMul", "mcnc", matrix_vector},
    {"linAlgMatVecMulAdd", "mcncn", matrix_vector, {}, kMainDialects},
    {"linAlgMatVecMulAdd", "mcncnc", matrix_vector, {}, kPreview},
    {"linAlgMatrixOuterProduct", "nn", kOuterProduct, {}, kNoSigns},
    {"linAlgMatrixOuterProduct", "cnn", kOuterProduct, {}, kWithSigns},
    {"linAlgConvert", "ncc", convert},
    {"linAlgVectorAccumulateToDescriptor", "hnnn", accumulate_vector<0, 3>, {}, kMainDialects},
    {"linAlgVectorAccumulateToDescriptor", "nhnn", accumulate_vector<1, 0>, {}, kPreview},
};

}  // namespace

std::span<const Intrinsic> linalg_intrinsics() {
  return kIntrinsics;
}

}  // namespace tilecheck::dxil
