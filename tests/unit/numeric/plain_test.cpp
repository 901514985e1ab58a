#include "devices/cpu/numeric/plain.h"

#include <gtest/gtest.h>

#include <limits>

#include "devices/cpu/numeric/scalars.h"
#include "unit/numeric/data.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;
using program::Op;
using program::Scalar;

void expect_conversions(const Arithmetic& arithmetic, ComponentType from, ComponentType to) {
  const Bytes input = conversion_inputs(from);
  const std::size_t count = input.size() / size_of(from);
  Bytes output(count * size_of(to));
  plain::convert({to, output.data()}, {from, input.data()}, count, arithmetic);

  const bool truncates = arithmetic.conversion_rounding == Rounding::TowardZero;
  const auto rounding = truncates ? oracle::Rounding::TowardZero : oracle::Rounding::NearestEven;
  for (std::size_t i = 0; i < count; ++i) {
    const oracle::Bits source = oracle::read_element(from, input, i * size_of(from));
    const oracle::Number value = oracle::decode(from, source);
    const oracle::Bits actual = oracle::read_element(to, output, i * size_of(to));
    const oracle::Bits expected = oracle::encode(to, value, rounding);
    if (actual == expected) continue;
    if (oracle::decode(to, actual).is_nan() && oracle::decode(to, expected).is_nan()) continue;
    FAIL() << name(from) << " " << oracle::describe(from, source) << " became " << name(to) << " "
           << oracle::describe(to, actual) << ", not " << oracle::describe(to, expected);
  }
}

TEST(Convert, AgreesWithTheOracleOnEveryPairOfTypes) {
  for (const ComponentType from : kComponentTypes) {
    for (const ComponentType to : kComponentTypes) {
      expect_conversions({.fp8_overflow = Fp8Overflow::NanOrInfinity}, from, to);
      // No choice both truncates to 448 and turns an infinity into NaN, as the oracle does.
      if (is_float(from) && is_float(to) && to != E4M3FN) {
        expect_conversions({.conversion_rounding = Rounding::TowardZero}, from, to);
      }
    }
  }
}

oracle::Bits converted(ComponentType to, double value, const Arithmetic& arithmetic = {}) {
  oracle::Bits bits = 0;
  plain::convert({to, bytes_of(&bits)}, {F64, bytes_of(&value)}, 1, arithmetic);
  return bits;
}

TEST(Convert, Fp8OverflowFollowsTheChoice) {
  const Arithmetic special{.fp8_overflow = Fp8Overflow::NanOrInfinity};
  EXPECT_EQ(converted(E4M3FN, -1000), 0xfeU);
  EXPECT_EQ(converted(E4M3FN, HUGE_VAL), 0x7eU);
  EXPECT_EQ(converted(E4M3FN, -1000, special), 0xffU);
  EXPECT_EQ(converted(E5M2, 1e6), 0x7bU);
  EXPECT_EQ(converted(E5M2, HUGE_VAL), 0x7cU);
  EXPECT_EQ(converted(E5M2, 1e6, special), 0x7cU);
}

// The terms, each times 1, summed as the elements of `type`.
double sum(ComponentType type, const std::vector<double>& terms, const Arithmetic& arithmetic) {
  Bytes a(terms.size() * size_of(type));
  Bytes ones = a;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    oracle::write_element(type, a, i * size_of(type), *oracle::encode_exactly(type, terms[i]));
    oracle::write_element(type, ones, i * size_of(type), oracle::encode(type, 1));
  }
  oracle::Bits result = 0;
  plain::multiply({type, bytes_of(&result)}, {type, a.data()}, {type, ones.data()}, std::nullopt,
                  {1, static_cast<std::uint32_t>(terms.size()), 1}, arithmetic);
  return oracle::to_double(oracle::decode(type, result));
}

TEST(Multiply, HonoursTheOrderOfSums) {
  const std::vector<double> terms = {0x1p24, 1, 1, -0x1p24};
  EXPECT_EQ(sum(F32, terms, {}), 0);
  EXPECT_EQ(sum(F32, terms, {.sum_order = SumOrder::Backward}), 2);
  EXPECT_EQ(sum(F32, terms, {.sum_order = SumOrder::Pairwise}), 1);
}

TEST(Multiply, HonoursTheWidthOfSums) {
  EXPECT_EQ(sum(F16, {2048, 1, 1}, {}), 2050);
  EXPECT_EQ(sum(F16, {2048, 1, 1}, {.sum_width = SumWidth::Result}), 2048);
  EXPECT_EQ(sum(F32, {0x1p24, 1, 1}, {}), 0x1p24);
  EXPECT_EQ(sum(F32, {2048, 1, 1}, {.sum_width = SumWidth::F16}), 2048);
  EXPECT_EQ(sum(F32, {0x1p24, 1, 1}, {.sum_width = SumWidth::F64}), 0x1p24 + 2);
}

TEST(Multiply, TruncatesEvenByATermThatADoubleWouldLose) {
  const Arithmetic truncating{.sum_rounding = Rounding::TowardZero};
  EXPECT_EQ(sum(F32, {0x1p24, 3}, truncating), 0x1p24 + 2);
  EXPECT_EQ(sum(F32, {1, -0x1p-100}, truncating), 1 - 0x1p-24);
  EXPECT_EQ(sum(F64, {-1, 0x1p-100}, truncating), -1 + 0x1p-53);
  EXPECT_EQ(sum(F32, {1, -0x1p-100}, {}), 1);
}

TEST(Multiply, FlushesOnlyF32) {
  const Arithmetic flushing{.subnormals = Subnormals::Flush};
  EXPECT_EQ(sum(F32, {0x1p-130}, {}), 0x1p-130);
  EXPECT_EQ(sum(F32, {0x1p-130}, flushing), 0);
  EXPECT_EQ(sum(F32, {0x1.8p-126, -0x1p-126}, flushing), 0);
  EXPECT_EQ(sum(F16, {0x1p-24}, flushing), 0x1p-24);
  EXPECT_EQ(sum(BFloat16, {0x1p-130}, flushing), 0x1p-130);
}

TEST(Multiply, IntegersKeepTheirOwnSignsAndWrap) {
  const std::array<std::int8_t, 4> a = {-1, 2, -128, 127};
  const std::array<std::uint8_t, 2> b = {255, 128};
  const std::array<std::int32_t, 2> addend = {std::numeric_limits<std::int32_t>::max(), 4};
  std::array<std::int32_t, 2> result{};
  plain::multiply({I32, bytes_of(result.data())}, {I8, bytes_of(a.data())}, {U8, b.data()},
                  Elements{I32, bytes_of(addend.data())}, {2, 2, 1}, {});
  EXPECT_EQ(result[0], std::numeric_limits<std::int32_t>::min());
  EXPECT_EQ(result[1], -16380);
}

template <typename Result, typename T>
Result applied(Op op, Scalar operand, Scalar result, T a, T b = {}, T c = {}) {
  Result value{};
  plain::elementwise_function(op, operand, result)(bytes_of(&value), bytes_of(&a), bytes_of(&b),
                                                   bytes_of(&c), 1);
  return value;
}

TEST(Elementwise, IntegersNeverTrap) {
  const auto on = [](Op op, int a, int b) {
    return applied<int>(op, Scalar::I32, Scalar::I32, a, b);
  };
  constexpr int kLeast = std::numeric_limits<int>::min();
  EXPECT_EQ(on(Op::SDiv, kLeast, -1), kLeast);
  EXPECT_EQ(on(Op::SRem, kLeast, -1), 0);
  EXPECT_EQ(on(Op::SRem, -7, 2), -1);
  for (const Op op : {Op::UDiv, Op::SDiv, Op::URem, Op::SRem}) EXPECT_EQ(on(op, 5, 0), -1);
  EXPECT_EQ(on(Op::Shl, 1, 33), 2);
  EXPECT_EQ(on(Op::AShr, -8, 34), -2);
  EXPECT_EQ(on(Op::ReverseBits, 1, 0), kLeast);
  EXPECT_EQ(on(Op::CountLeadingZeros, 0, 0), 32);
}

TEST(Elementwise, FloatsFollowD3DsSpecialCases) {
  const auto on = [](Op op, float a, float b = 0) {
    return applied<float>(op, Scalar::F32, Scalar::F32, a, b);
  };
  EXPECT_EQ(on(Op::FMin, NAN, 2), 2);
  EXPECT_EQ(on(Op::FMax, -2, NAN), -2);
  EXPECT_EQ(on(Op::Saturate, NAN), 0);
  EXPECT_EQ(on(Op::Rsqrt, -0.0F), -HUGE_VALF);
  EXPECT_EQ(on(Op::Frac, -0.25F), 0.75F);
  EXPECT_EQ(on(Op::Frac, -1e-30F), 1 - 0x1p-24F);
  EXPECT_TRUE(std::isnan(on(Op::Frac, HUGE_VALF)));
  EXPECT_EQ(on(Op::RoundEven, 2.5F), 2);
  EXPECT_EQ(applied<int>(Op::FloatToSigned, Scalar::F32, Scalar::I32, 1e20F), 0x7fffffff);
  EXPECT_EQ(applied<int>(Op::FloatToUnsigned, Scalar::F32, Scalar::I32, -3.0F), 0);
}

TEST(Elementwise, HalfFmaRoundsOnce) {
  // 3 * 683 is the tie 2049, which the least subnormal breaks; F32 would lose it.
  const auto half = [](double value) {
    return static_cast<std::uint16_t>(oracle::encode(F16, value));
  };
  EXPECT_EQ(
      applied<std::uint16_t>(Op::Fma, Scalar::F16, Scalar::F16, half(3), half(683), half(0x1p-24)),
      half(2050));
}

TEST(Elementwise, RefusesTypesThatTheOpDoesNotTake) {
  EXPECT_EQ(elementwise_function(Op::Add, Scalar::F32, Scalar::F32), nullptr);
  EXPECT_EQ(elementwise_function(Op::FAdd, Scalar::F32, Scalar::F16), nullptr);
  EXPECT_EQ(elementwise_function(Op::Add, Scalar::Bool, Scalar::Bool), nullptr);
  EXPECT_EQ(elementwise_function(Op::Truncate, Scalar::I16, Scalar::I32), nullptr);
}

}  // namespace
}  // namespace tilecheck::cpu
