// Arithmetic, bit and conversion operations, as DXIL.rst defines them.

#include "dxil/intrinsics.h"

namespace tilecheck::dxil {
namespace {

using enum Op;

constexpr std::uint64_t kAllOnes = ~std::uint64_t{0};
constexpr Type kFourBytes{Scalar::I8, 4};

template <Op kOp>
Values unary(Call& call) {
  return {call.out.apply(kOp, call[0])};
}

template <Op kOp>
Values binary(Call& call) {
  return {call.out.apply(kOp, call[0], call[1])};
}

template <Op kOp>
Values conversion(Call& call) {
  return {call.out.convert(kOp, call.result().scalar, call[0])};
}

Values bitcast(Call& call) {
  return {call.out.bitcast(call.result(), call[0])};
}

struct FloatBits {
  std::uint64_t smallest_normal = 0;
  std::uint64_t infinity = 0;
};

FloatBits float_bits(const Call& call) {
  switch (call.out.type_of(call[0]).scalar) {
    case Scalar::F16: return {0x0400, 0x7C00};
    case Scalar::F32: return {0x00800000, 0x7F800000};
    default: return {0x0010000000000000, 0x7FF0000000000000};
  }
}

Values is_nan(Call& call) {
  return {call.out.apply(FNe, call[0], call[0])};
}

template <Op kComparison>
Values compare_with_infinity(Call& call) {
  return {call.out.apply(kComparison, call.out.apply(FAbs, call[0]), float_bits(call).infinity)};
}

Values is_normal(Call& call) {
  Emitter& out = call.out;
  const auto [smallest_normal, infinity] = float_bits(call);
  const ValueId magnitude = out.apply(FAbs, call[0]);
  const ValueId large =
      out.apply(FLe, out.splat(out.type_of(magnitude), smallest_normal), magnitude);
  return {out.apply(And, large, out.apply(FLt, magnitude, infinity))};
}

Values count_bits(Call& call) {
  return {call.out.resize(Scalar::I32, call.out.apply(CountBits, call[0]))};
}

ValueId first_bit(Emitter& out, Op count, ValueId value) {
  const ValueId position = out.resize(Scalar::I32, out.apply(count, value));
  return out.select(out.apply(Eq, value, 0), out.splat(out.type_of(position), kAllOnes), position);
}

template <Op kCount>
Values first_set_bit(Call& call) {
  return {first_bit(call.out, kCount, call[0])};
}

Values first_bit_unlike_sign(Call& call) {
  Emitter& out = call.out;
  const ValueId sign = out.apply(AShr, call[0], size_of(out.type_of(call[0]).scalar) * 8 - 1);
  return {first_bit(out, CountLeadingZeros, out.apply(Xor, call[0], sign))};
}

// Gives the high word, then the low one.
template <Op kExtend>
Values wide_multiply(Call& call) {
  Emitter& out = call.out;
  const ValueId a = out.convert(kExtend, Scalar::I64, call[0]);
  const ValueId product = out.apply(Mul, a, out.convert(kExtend, Scalar::I64, call[1]));
  const Values words = out.elements(out.bitcast({Scalar::I32, 2}, product));
  return {words[1], words[0]};
}

Values divide_with_remainder(Call& call) {
  return {call.out.apply(UDiv, call[0], call[1]), call.out.apply(URem, call[0], call[1])};
}

Values add_with_carry(Call& call) {
  const ValueId sum = call.out.apply(Add, call[0], call[1]);
  return {sum, call.out.apply(ULt, sum, call[0])};
}

Values subtract_with_borrow(Call& call) {
  return {call.out.apply(Sub, call[0], call[1]), call.out.apply(ULt, call[0], call[1])};
}

// Never fused, which is right whether or not the operation is `precise`.
template <Op kMultiply, Op kAdd>
Values multiply_add(Call& call) {
  return {call.out.apply(kAdd, call.out.apply(kMultiply, call[0], call[1]), call[2])};
}

Values fused_multiply_add(Call& call) {
  return {call.out.emit(Fma, call.result(), call.range(0, 3))};
}

ValueId unpack_bytes(Emitter& out, Op extend, Scalar to, ValueId word) {
  return out.convert(extend, to, out.bitcast(kFourBytes, word));
}

// Bytes that are zero in the reference do not count, and the sum saturates.
Values masked_sum_of_differences(Call& call) {
  Emitter& out = call.out;
  const ValueId reference = unpack_bytes(out, ZeroExtend, Scalar::I32, call[0]);
  const ValueId source = unpack_bytes(out, ZeroExtend, Scalar::I32, call[1]);
  const ValueId larger = out.apply(UMax, reference, source);
  const ValueId distance = out.apply(Sub, larger, out.apply(UMin, reference, source));
  const ValueId sum = out.reduce(Add, out.select(out.apply(Eq, reference, 0), reference, distance));
  return {out.apply(Add, call[2], out.apply(UMin, sum, out.apply(Xor, call[2], kAllOnes)))};
}

ValueId low_bits(Emitter& out, ValueId width) {
  return out.apply(Sub, out.apply(Shl, out.word(1), width), 1);
}

// Operands: width, offset, value.
Values extract_unsigned_field(Call& call) {
  const ValueId shifted = call.out.apply(LShr, call[2], call[1]);
  return {call.out.apply(And, shifted, low_bits(call.out, call[0]))};
}

Values extract_signed_field(Call& call) {
  Emitter& out = call.out;
  const ValueId shifted = out.apply(AShr, call[2], call[1]);
  const ValueId field = out.apply(And, shifted, low_bits(out, call[0]));
  const ValueId spare = out.apply(Sub, out.word(0), call[0]);
  return {out.apply(AShr, out.apply(Shl, field, spare), spare)};
}

// Operands: width, offset, field, value.
Values insert_field(Call& call) {
  Emitter& out = call.out;
  const ValueId mask = out.apply(Shl, low_bits(out, call[0]), call[1]);
  const ValueId changes = out.apply(Xor, out.apply(Shl, call[2], call[1]), call[3]);
  return {out.apply(Xor, call[3], out.apply(And, changes, mask))};
}

Values dot_of_scalars(Call& call) {
  const std::size_t length = call.operands.size() / 2;
  ValueId sum = call.out.apply(FMul, call[0], call[length]);
  for (std::size_t i = 1; i < length; ++i) {
    sum = call.out.apply(FAdd, sum, call.out.apply(FMul, call[i], call[length + i]));
  }
  return {sum};
}

Values dot_of_vectors(Call& call) {
  return {call.out.reduce(FAdd, call.out.apply(FMul, call[0], call[1]))};
}

Values dot_of_halves(Call& call) {
  Emitter& out = call.out;
  const ValueId a = out.convert(FloatConvert, Scalar::F32, out.compose(call.range(1, 2)));
  const ValueId b = out.convert(FloatConvert, Scalar::F32, out.compose(call.range(3, 2)));
  return {out.apply(FAdd, call[0], out.reduce(FAdd, out.apply(FMul, a, b)))};
}

template <Op kExtend>
Values dot_of_bytes(Call& call) {
  Emitter& out = call.out;
  const ValueId a = unpack_bytes(out, kExtend, Scalar::I32, call[1]);
  const ValueId b = unpack_bytes(out, kExtend, Scalar::I32, call[2]);
  return {out.apply(Add, call[0], out.reduce(Add, out.apply(Mul, a, b)))};
}

template <Op kOp>
Values reduce(Call& call) {
  return {call.out.reduce(kOp, call[0])};
}

Values make_double(Call& call) {
  return {call.out.bitcast({Scalar::F64}, call.out.compose(call.range(0, 2)))};
}

Values split_double(Call& call) {
  return call.out.elements(call.out.bitcast({Scalar::I32, 2}, call[0]));
}

// Direct3D's f32tof16 rounds toward zero: where the nearest half is too large, take the one before.
Values float_to_half_bits(Call& call) {
  Emitter& out = call.out;
  const ValueId nearest = out.convert(FloatConvert, Scalar::F16, call[0]);
  const ValueId magnitude = out.apply(FAbs, out.convert(FloatConvert, Scalar::F32, nearest));
  const ValueId too_large = out.apply(FLt, out.apply(FAbs, call[0]), magnitude);
  const ValueId bits = out.resize(Scalar::I32, out.bitcast({Scalar::I16}, nearest));
  return {out.apply(Sub, bits, out.resize(Scalar::I32, too_large))};
}

Values half_bits_to_float(Call& call) {
  const ValueId half = call.out.bitcast({Scalar::F16}, call.out.resize(Scalar::I16, call[0]));
  return {call.out.convert(FloatConvert, Scalar::F32, half)};
}

Values unpack(Call& call) {
  const Op extend = call.choose(0, {ZeroExtend, SignExtend});
  return call.out.elements(unpack_bytes(call.out, extend, call.result().scalar, call[1]));
}

// Both clamping modes read their inputs as signed.
Values pack(Call& call) {
  using Bounds = std::optional<std::pair<std::int64_t, std::int64_t>>;
  Emitter& out = call.out;
  ValueId vector = out.compose(call.range(1, 4));
  if (const auto bounds = call.choose<Bounds>(0, {std::nullopt, {{0, 255}}, {{-128, 127}}})) {
    vector = out.apply(SMin, out.apply(SMax, vector, bounds->first), bounds->second);
  }
  return {out.bitcast(kWord, out.resize(Scalar::I8, vector))};
}

constexpr Intrinsic kIntrinsics[] = {
    {"unary", "n", unary<FAbs>, 6},
    {"unary", "n", unary<Saturate>, 7},
    {"isSpecialFloat", "n", is_nan, 8},
    {"isSpecialFloat", "n", compare_with_infinity<FEq>, 9},
    {"isSpecialFloat", "n", compare_with_infinity<FLt>, 10},
    {"isSpecialFloat", "n", is_normal, 11},
    {"unary", "n", unary<Cos>, 12},
    {"unary", "n", unary<Sin>, 13},
    {"unary", "n", unary<Tan>, 14},
    {"unary", "n", unary<Acos>, 15},
    {"unary", "n", unary<Asin>, 16},
    {"unary", "n", unary<Atan>, 17},
    {"unary", "n", unary<Cosh>, 18},
    {"unary", "n", unary<Sinh>, 19},
    {"unary", "n", unary<Tanh>, 20},
    {"unary", "n", unary<Exp2>, 21},
    {"unary", "n", unary<Frac>, 22},
    {"unary", "n", unary<Log2>, 23},
    {"unary", "n", unary<Sqrt>, 24},
    {"unary", "n", unary<Rsqrt>, 25},
    {"unary", "n", unary<RoundEven>, 26},
    {"unary", "n", unary<Floor>, 27},
    {"unary", "n", unary<Ceil>, 28},
    {"unary", "n", unary<RoundTowardZero>, 29},
    {"unary", "n", unary<ReverseBits>, 30},
    {"unaryBits", "n", count_bits, 31},
    {"unaryBits", "n", first_set_bit<CountTrailingZeros>, 32},
    {"unaryBits", "n", first_set_bit<CountLeadingZeros>, 33},
    {"unaryBits", "n", first_bit_unlike_sign, 34},
    {"binary", "nn", binary<FMax>, 35},
    {"binary", "nn", binary<FMin>, 36},
    {"binary", "nn", binary<SMax>, 37},
    {"binary", "nn", binary<SMin>, 38},
    {"binary", "nn", binary<UMax>, 39},
    {"binary", "nn", binary<UMin>, 40},
    {"binaryWithTwoOuts", "nn", wide_multiply<SignExtend>, 41},
    {"binaryWithTwoOuts", "nn", wide_multiply<ZeroExtend>, 42},
    {"binaryWithTwoOuts", "nn", divide_with_remainder, 43},
    {"binaryWithCarryOrBorrow", "nn", add_with_carry, 44},
    {"binaryWithCarryOrBorrow", "nn", subtract_with_borrow, 45},
    {"tertiary", "nnn", multiply_add<FMul, FAdd>, 46},
    {"tertiary", "nnn", fused_multiply_add, 47},
    {"tertiary", "nnn", multiply_add<Mul, Add>, 48},
    {"tertiary", "nnn", multiply_add<Mul, Add>, 49},
    {"tertiary", "nnn", masked_sum_of_differences, 50},
    {"tertiary", "nnn", extract_signed_field, 51},
    {"tertiary", "nnn", extract_unsigned_field, 52},
    {"quaternary", "nnnn", insert_field, 53},
    {"dot2", "nnnn", dot_of_scalars},
    {"dot3", "nnnnnn", dot_of_scalars},
    {"dot4", "nnnnnnnn", dot_of_scalars},
    {"dot", "nn", dot_of_vectors, 311},
    {"dot2AddHalf", "nnnnn", dot_of_halves},
    {"dot4AddPacked", "nnn", dot_of_bytes<SignExtend>, 163},
    {"dot4AddPacked", "nnn", dot_of_bytes<ZeroExtend>, 164},
    {"vectorReduce", "n", reduce<And>, 309},
    {"vectorReduce", "n", reduce<Or>, 310},
    {"makeDouble", "nn", make_double},
    {"splitDouble", "n", split_double},
    {"bitcastI16toF16", "n", bitcast},
    {"bitcastF16toI16", "n", bitcast},
    {"bitcastI32toF32", "n", bitcast},
    {"bitcastF32toI32", "n", bitcast},
    {"bitcastI64toF64", "n", bitcast},
    {"bitcastF64toI64", "n", bitcast},
    {"legacyF32ToF16", "n", float_to_half_bits},
    {"legacyF16ToF32", "n", half_bits_to_float},
    {"legacyDoubleToFloat", "n", conversion<FloatConvert>},
    {"legacyDoubleToSInt32", "n", conversion<FloatToSigned>},
    {"legacyDoubleToUInt32", "n", conversion<FloatToUnsigned>},
    {"unpack4x8", "cn", unpack},
    {"pack4x8", "cnnnn", pack},
};

}  // namespace

std::span<const Intrinsic> math_intrinsics() {
  return kIntrinsics;
}

}  // namespace tilecheck::dxil
