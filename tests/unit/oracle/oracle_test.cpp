#include <gmock/gmock.h>

#include <bit>
#include <cfenv>
#include <cmath>

#include "oracle/case_error.h"
#include "oracle/expectation.h"
#include "oracle/product.h"
#include "oracle/sum.h"
#include "support/random.h"

namespace tilecheck::oracle {
namespace {

using enum ComponentType;
using testing::ElementsAre;
using Values = std::vector<Number>;

Matrix row(ComponentType type, const Values& values) {
  return matrix_of(type, {1, static_cast<std::uint32_t>(values.size())}, values);
}

Matrix column(ComponentType type, const Values& values) {
  return transposed(row(type, values));
}

std::vector<double> numbers(const Matrix& matrix) {
  std::vector<double> result;
  for_each_coordinate(matrix.shape,
                      [&](Coordinate at) { result.push_back(to_double(matrix.at(at))); });
  return result;
}

std::vector<double> matvec(const Matrix& matrix, const Matrix& vector, ComponentType result,
                           const std::optional<Matrix>& bias = {}) {
  return numbers(exact_product({vector, transposed(matrix), result, bias}));
}

std::string conversion(ComponentType from, const Number& value, ComponentType to) {
  return describe(to, converted(from, encode_exactly(from, value).value(), to));
}

std::string dot(ComponentType type, const Values& a, const Values& b, ComponentType result,
                const Latitude& latitude = {}) {
  return describe(result,
                  bounded_product({row(type, a), column(type, b), result}, latitude).at({}));
}

TEST(Seeds, HalvesGiveTheirProducts) {
  const Matrix matrix = matrix_of(F16, {4, 8}, {1,  0,  -1, 2,  -2, 3,  -3, 1,   //
                                                0,  1,  2,  -1, 3,  -2, 1,  -3,  //
                                                -1, 2,  0,  1,  -2, 1,  3,  -1,  //
                                                2,  -1, 1,  0,  1,  -3, -2, 3});
  const Matrix vector = row(F16, {1, -2, 3, -1, 2, -3, 1, 2});
  EXPECT_THAT(matvec(matrix, vector, F16), ElementsAre(-18, 12, -12, 22));
  EXPECT_THAT(matvec(matrix, vector, F16, row(F16, {-5, 7, 3, -9})), ElementsAre(-23, 19, -9, 13));
}

TEST(Seeds, SignedBytesAndNarrowedFloatsGiveTheirProducts) {
  const Matrix matrix = matrix_of(I8, {4, 8}, {1,  -2, 3,  -4, 5,  -6, 7,  -8,  //
                                               -1, 2,  -3, 4,  -5, 6,  -7, 8,   //
                                               1,  1,  1,  1,  1,  1,  1,  1,   //
                                               -8, -7, -6, -5, -4, -3, -2, -1});
  const Matrix packed = row(I8, {1, -1, 2, -2, 3, -3, 4, -4});
  EXPECT_THAT(pack(I8, packed.bits), ElementsAre(0x01, 0xff, 0x02, 0xfe, 0x03, 0xfd, 0x04, 0xfc));
  EXPECT_THAT(matvec(matrix, packed, I32), ElementsAre(110, -110, 0, -10));

  const Matrix narrowed =
      converted_uniquely(row(F32, {1.5, -1.5, 2.5, -2.5, 127.6F, -128.6F, 200, -200}), I8);
  EXPECT_THAT(numbers(narrowed), ElementsAre(2, -2, 2, -2, 127, -128, 127, -128));
  EXPECT_THAT(matvec(matrix, narrowed, I32), ElementsAre(3336, -3336, -2, -254));
}

TEST(Seeds, UnsignedValuesStayPositive) {
  const Matrix matrix = matrix_of(U8, {4, 8}, {255, 1,   2,   3,   4,   5,   6,   7,  //
                                               128, 127, 1,   1,   1,   1,   1,   1,  //
                                               200, 0,   200, 0,   200, 0,   200, 0,  //
                                               0,   200, 0,   200, 0,   200, 0,   200});
  EXPECT_THAT(matvec(matrix, row(U8, {255, 128, 200, 1, 2, 3, 4, 5}), I32),
              ElementsAre(65638, 49111, 92200, 27400));
  EXPECT_THAT(matvec(matrix, row(U8, {1, 255, 2, 254, 3, 253, 4, 252}), I32),
              ElementsAre(4341, 33281, 2000, 202800));
  EXPECT_THAT(matvec(row(U32, {1U << 31, 0}), row(U32, {1, 1}), U32), ElementsAre(2147483648.0));
}

TEST(Seeds, RepeatedAdditionsGiveTheirTotals) {
  EXPECT_THAT(numbers(exact_sum(row(F32, {1}), row(F32, {0.5}), 4)), ElementsAre(3));
  const Values addend = {1, -2, 3, -4, 5, -6, 7, -8};
  EXPECT_THAT(numbers(exact_sum(row(F16, {20, 21, 22, 23, 24, 25, 26, 27}), row(F16, addend), 16)),
              ElementsAre(36, -11, 70, -41, 104, -71, 138, -101));
  const Matrix start = row(I32, {100, 200, 300, 400, 500, 600, 700, 800});
  EXPECT_THAT(numbers(exact_sum(start, row(I32, addend), 16)),
              ElementsAre(116, 168, 348, 336, 580, 504, 812, 672));
}

TEST(Encoding, PackedVectorsArePaddedWithZeros) {
  EXPECT_THAT(pack(U8, row(U8, {1, 2, 3, 4, 255}).bits), ElementsAre(1, 2, 3, 4, 255, 0, 0, 0));
  EXPECT_THAT(pack(BFloat16, row(BFloat16, {1}).bits), ElementsAre(0x80, 0x3f, 0, 0));
  EXPECT_THAT(pack(F16, row(F16, {1}).bits), ElementsAre(0x00, 0x3c));
}

TEST(Encoding, EachTypeHasItsLimits) {
  std::vector<std::string> limits;
  limits.reserve(kComponentTypes.size());
  for (const ComponentType type : kComponentTypes) {
    limits.push_back(describe(type, encode(type, largest(type))));
  }
  EXPECT_THAT(limits,
              ElementsAre("127 (0x7f)", "255 (0xff)", "32767 (0x7fff)", "65535 (0xffff)",
                          "2147483647 (0x7fffffff)", "4294967295 (0xffffffff)",
                          "9223372036854775807 (0x7fffffffffffffff)",
                          "18446744073709551615 (0xffffffffffffffff)", "448 (0x7e)", "57344 (0x7b)",
                          "65504 (0x7bff)", "3.3895314e+38 (0x7f7f)", "3.4028235e+38 (0x7f7fffff)",
                          "1.7976931348623157e+308 (0x7fefffffffffffff)"));
}

TEST(Encoding, Fp8FollowsTheSpecificationsTable) {
  EXPECT_EQ(to_double(decode(E4M3FN, 0x01)), 0x1p-9);
  EXPECT_EQ(to_double(decode(E4M3FN, 0x78)), 256);
  EXPECT_TRUE(decode(E4M3FN, 0xff).is_nan());
  EXPECT_EQ(to_double(decode(E5M2, 0x01)), 0x1p-16);
  EXPECT_TRUE(decode(E5M2, 0x7c).is_infinite());
  for (const Bits bits : {0x7d, 0x7e, 0xff}) EXPECT_TRUE(decode(E5M2, bits).is_nan());
}

TEST(Encoding, EveryNarrowValueEncodesToItsOwnBits) {
  for (const ComponentType type : kComponentTypes) {
    for (Bits bits = 0; size_of(type) <= 2 && bits >> 8 * size_of(type) == 0; ++bits) {
      const Number value = decode(type, bits);
      if (!value.is_nan() && encode(type, value) != bits) FAIL() << describe(type, bits);
    }
  }
}

TEST(Encoding, RoundsAsThisProcessorDoes) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    // Few bits, so that ties are common.
    const auto digits = static_cast<std::int64_t>(random.bits()) >> random.between(0, 40);
    const double value =
        std::ldexp(static_cast<double>(digits), static_cast<int>(random.between(-200, 110)));
    ASSERT_EQ(encode(F32, value), std::bit_cast<std::uint32_t>(static_cast<float>(value))) << value;
    ASSERT_EQ(encode(F32, digits), std::bit_cast<std::uint32_t>(static_cast<float>(digits)));
    const double small = std::ldexp(static_cast<double>(digits % 100000), -2);
    ASSERT_EQ(to_double(rounded(I32, small)), std::nearbyint(small));
  }
}

TEST(Conversion, HasOneResultWhereTheRulesGiveOne) {
  EXPECT_EQ(conversion(I32, -1, U8), "0 (0x00)");
  EXPECT_EQ(conversion(U64, ~std::uint64_t{0}, I16), "32767 (0x7fff)");
  EXPECT_EQ(conversion(I32, 2049, F16), "2048 (0x6800)");
  EXPECT_EQ(conversion(I32, 2051, F16), "2052 (0x6802)");
  EXPECT_EQ(conversion(I32, 65520, F16), "inf (0x7c00)");
  EXPECT_EQ(conversion(F32, Number::infinity(true), I32), "-2147483648 (0x80000000)");
  EXPECT_EQ(conversion(F16, 0x1p-24, F32), "5.9604645e-08 (0x33800000)");
  EXPECT_EQ(conversion(F32, -0.0, E5M2), "-0 (0x80)");
}

TEST(Conversion, HasSeveralWhereTheyAreOpen) {
  EXPECT_EQ(conversion(F32, 1.0625, E4M3FN), "1 (0x38) to 1.125 (0x39)");
  EXPECT_EQ(conversion(F32, 1000, E4M3FN), "448 (0x7e) or NaN");
  EXPECT_EQ(conversion(F32, 1e6, F16), "65504 (0x7bff) to inf (0x7c00)");
  EXPECT_EQ(conversion(F32, Number::nan(), F16), "any NaN");
  EXPECT_EQ(conversion(F32, Number::nan(), I8), "anything");
  EXPECT_THROW(converted_uniquely(row(F32, {1.0625}), E4M3FN), CaseError);
}

TEST(CheckedArithmetic, OverflowIsAnErrorInTheCase) {
  EXPECT_THROW(exact_sum(row(I32, {7}), row(I32, {1 << 29}), 4), CaseError);
  EXPECT_THROW(exact_sum(row(U8, {0}), row(I8, {-1})), CaseError);
  EXPECT_THROW(exact_sum(row(U64, {~std::uint64_t{0}}), row(U64, {1})), CaseError);
  EXPECT_THROW(exact_product({row(F16, {256}), column(F16, {256}), F16}), CaseError);
  EXPECT_THROW(row(I8, {128}), CaseError);
  // The total fits, but a device may add the two positive terms first.
  EXPECT_THROW(exact_product({row(I8, {100, -100, 100}), column(I8, {1, 1, 1}), I8}), CaseError);
}

TEST(CheckedArithmetic, InexactnessIsAnErrorInTheCase) {
  EXPECT_THROW(exact_sum(row(F16, {2048}), row(F16, {1})), CaseError);
  EXPECT_THROW(exact_product({row(F16, {2048, -2048, 1}), column(F16, {1, 1, 1}), F16}), CaseError);
  EXPECT_THROW(exact_product({row(F32, {0x1p-100}), column(F32, {0x1p-40}), F32}), CaseError);
  EXPECT_THROW(exact_product({row(F32, {Number::infinity()}), column(F32, {1}), F32}), CaseError);
  EXPECT_THROW(row(F16, {0.1}), CaseError);
}

TEST(CheckedArithmetic, TermsThatAreZeroDoNotCount) {
  EXPECT_THAT(numbers(exact_product({row(F64, {0x1p-1000, -0x1p1000}), column(F64, {0, 3}), F64})),
              ElementsAre(-0x3p1000));
}

TEST(Bounds, AreAsNarrowAsTheRoundingsAllow) {
  EXPECT_EQ(dot(F16, {3, 4}, {5, 6}, F16), "39 (0x50e0)");
  EXPECT_EQ(dot(F16, {1025}, {3}, F16), "3074 (0x6a01) to 3076 (0x6a02)");
  // Two terms of 2 units of 2 each, and one rounding.
  EXPECT_EQ(dot(F16, {4096, 1}, {4096, 1}, F32), "16777207 (0x4b7ffff7) to 16777226 (0x4b800005)");
  EXPECT_EQ(dot(E5M2, {1}, {1}, F32), "1 (0x3f800000)");
  EXPECT_EQ(describe(F16, bounded_sum(row(F16, {2048}), row(F16, {1})).at({})),
            "2048 (0x6800) to 2050 (0x6801)");
}

TEST(Bounds, AdmitAlignedAddersOnlyForTheirTypesAndMixedSigns) {
  const auto accepts_one_unit_more = [](ComponentType type, double first) {
    const Product product{row(type, {first, 3, 8}), column(type, {1, 8, 4}), F32};
    return exact_product(product, {}).at({}).accepts(F32, encode(F32, first + 56) + 1);
  };
  EXPECT_TRUE(accepts_one_unit_more(F16, -1));
  EXPECT_TRUE(accepts_one_unit_more(BFloat16, -1));
  EXPECT_FALSE(accepts_one_unit_more(F16, 1));
  EXPECT_FALSE(accepts_one_unit_more(F32, -1));
  EXPECT_EQ(dot(F16, {-1, 3, 8}, {1, 8, 4}, F16), "55 (0x52e0)");
}

TEST(Bounds, WidenForEmulatedOutputsOnly) {
  EXPECT_EQ(dot(F16, {2048, 1}, {1, 1}, F32), "2049 (0x45001000)");
  const Product product{row(F16, {2048, 1}), column(F16, {1, 1}), F32};
  const Acceptable narrow = exact_product(product, {.narrower_sums = true}).at({});
  EXPECT_TRUE(narrow.accepts(F32, encode(F32, 2048)));
  EXPECT_FALSE(narrow.accepts(F32, encode(F32, 2040)));
}

TEST(Bounds, UnderFastMathLeaveOpenOnlyWhatVulkanDoes) {
  const Latitude vulkan{.narrower_sums = true, .fast_math = true};
  EXPECT_EQ(dot(F16, {Number::infinity(), 1}, {1, 1}, F16, vulkan), "anything");
  EXPECT_EQ(dot(F16, {3, 1}, {5, 2}, F32, vulkan), "17 (0x41880000)");
  const auto accepts = [](ComponentType type, const Number& a, const Number& b,
                          const Number& result, const Latitude& latitude) {
    const Product product{row(type, {a}), column(type, {b}), type};
    return bounded_product(product, latitude).at({}).accepts(type, encode(type, result));
  };
  // A subnormal operand, and a subnormal result.
  for (const auto& [a, b] : {std::pair(0x1p-20, 0x1p12), {0x1p-10, 0x1p-10}}) {
    EXPECT_TRUE(accepts(F16, a, b, 0, vulkan));
    EXPECT_FALSE(accepts(F16, a, b, 0, {}));
  }
  // Both factors are cut to 11 bits.
  const double factor = 1 + 0x1p-10 - 0x1p-23;
  EXPECT_TRUE(accepts(F32, factor, factor, 1, vulkan));
  EXPECT_FALSE(accepts(F32, factor, factor, 0.99, vulkan));
}

TEST(Bounds, FollowInfinitiesAndNaNs) {
  const Number infinity = Number::infinity();
  EXPECT_EQ(dot(F16, {infinity, 1}, {-1, 1}, F16), "-inf (0xfc00)");
  EXPECT_EQ(dot(F16, {infinity, 1}, {0, 1}, F16), "any NaN");
  EXPECT_EQ(dot(F16, {infinity, infinity}, {1, -1}, F16), "any NaN");
}

// The sum of F32 products as this processor rounds it, in a random order.
template <typename Accumulator>
float machine_dot(Random& random, std::vector<std::pair<float, float>> terms, int mode) {
  std::fesetround(mode);
  volatile Accumulator sum = 0;
  for (; !terms.empty(); terms.pop_back()) {
    std::swap(terms.back(), terms[random.below(terms.size())]);
    const volatile Accumulator term = Accumulator{terms.back().first} * terms.back().second;
    sum = sum + term;
  }
  const volatile auto result = static_cast<float>(sum);
  std::fesetround(FE_TONEAREST);
  return result;
}

TEST(Bounds, AdmitEveryOrderRoundingAndWiderAccumulator) {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::pair<float, float>> terms(1 + random.below(trial % 2 == 0 ? 4 : 40));
    Values a;
    Values b;
    // Every third trial has products that F32 holds.
    const ComponentType type = trial % 3 == 0 ? F16 : F32;
    for (auto& [x, y] : terms) {
      const auto draw = [&] {
        return rounded(type, random.fraction() - (trial % 4 < 2 ? 0 : 0.5));
      };
      x = static_cast<float>(to_double(a.emplace_back(draw())));
      y = static_cast<float>(to_double(b.emplace_back(draw())));
    }
    const Acceptable legal = bounded_product({row(type, a), column(type, b), F32}).at({});
    for (const int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
      for (const float sum :
           {machine_dot<float>(random, terms, mode), machine_dot<double>(random, terms, mode)}) {
        ASSERT_TRUE(legal.accepts(F32, std::bit_cast<std::uint32_t>(sum)))
            << sum << " is not in " << describe(F32, legal) << ", trial " << trial;
      }
    }
    ASSERT_FALSE(legal.accepts(F32, encode(F32, Number::nan())));
    ASSERT_LT(to_double(decode(F32, legal.high)) - to_double(decode(F32, legal.low)),
              type == F16 ? 3e-4 : 1e-4);  // An aligned adder may lose three times as much.
  }
}

TEST(Judge, FindsWrongElementsAndTouchedGuards) {
  const Matrix values = matrix_of(F16, {2, 2}, {1, 2, 3, 4});
  const Placement placement{16, 16, MatrixLayout::ColMajor};
  const ExpectedResult result{"result", "The rule.", placement, {same_values(values)}};
  const Expectation expectation{{{0, "buffer", poison(64, 1), {result}}}};
  std::vector<Bytes> buffers = {poison(64, 1)};
  write_matrix(buffers[0], placement, values);
  EXPECT_TRUE(judge(expectation, buffers).empty());

  write_element(F16, buffers[0], 18, encode(F16, Number::nan()));
  buffers[0][20] ^= 1;
  const std::vector<Mismatch> found = judge(expectation, buffers);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].wrong, 1U);
  EXPECT_EQ(found[0].first[0].place, "(row 1, column 0)");
  EXPECT_EQ(found[0].first[0].expected, "3 (0x4200)");
  EXPECT_EQ(found[0].first[0].actual, "nan (0x7e00)");
  EXPECT_EQ(found[1].first[0].place, "byte 20");
}

}  // namespace
}  // namespace tilecheck::oracle
