#include "devices/cpu/numeric/tuned.h"

#include <gtest/gtest.h>

#include "devices/cpu/numeric/plain.h"
#include "support/ids.h"
#include "unit/numeric/data.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;
using program::Op;
using program::Scalar;

// Outputs start alike and end in a guard, so an overrun is a difference too.
Bytes output(std::size_t size) {
  return Bytes(size + 128, 0xcd);  // NOLINT(modernize-return-braced-init-list)
}

class Tuned : public testing::TestWithParam<TunedKernels> {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Tuned);
INSTANTIATE_TEST_SUITE_P(EveryTarget, Tuned, testing::ValuesIn(tuned_kernels()),
                         [](const auto& test) { return std::string(test.param.target); });

TEST_P(Tuned, ConversionsGiveThePlainBits) {
  int taken = 0;
  for (const ComponentType from : kComponentTypes) {
    const Bytes input = conversion_inputs(from);
    const std::size_t count = input.size() / size_of(from);
    for (const ComponentType to : kComponentTypes) {
      for (const Rounding rounding : {Rounding::NearestEven, Rounding::TowardZero}) {
        const Arithmetic arithmetic{.conversion_rounding = rounding};
        Bytes tuned = output(count * size_of(to));
        Bytes expected = tuned;
        if (!GetParam().convert({to, &tuned[1]}, {from, input.data()}, count, arithmetic)) continue;
        ++taken;
        plain::convert({to, &expected[1]}, {from, input.data()}, count, arithmetic);
        EXPECT_TRUE(tuned == expected) << name(from) << " to " << name(to);
      }
    }
  }
  EXPECT_GT(taken, 70);
}

TEST_P(Tuned, AdditionsGiveThePlainBits) {
  constexpr std::size_t kCount = 4001;
  Random random(2);
  for (const ComponentType type : {F16, F32, I32, U32}) {
    const Bytes addend = elements(type, kCount, random, wild_element);
    Bytes tuned = elements(type, kCount + 32, random, wild_element);
    Bytes expected = tuned;
    ASSERT_TRUE(GetParam().add({type, tuned.data()}, addend.data(), kCount, {}));
    plain::add({type, expected.data()}, addend.data(), kCount, {});
    EXPECT_TRUE(tuned == expected) << name(type);
  }
}

struct Product {
  ComponentType a;
  ComponentType b;
  ComponentType result;
};

// Whether the kernels took it.
template <typename Generator>
bool compare(const TunedKernels& kernels, Product types, ProductShape shape, Random& random,
             Generator generate, const Arithmetic& arithmetic = {}) {
  const Bytes a = elements(types.a, shape.a().elements(), random, generate);
  const Bytes b = elements(types.b, shape.b().elements(), random, generate);
  const Bytes c = elements(types.result, shape.accumulator().elements(), random, generate);
  std::optional<Elements> addend;
  if (random.below(3) != 0) addend = Elements{types.result, c.data()};
  Bytes tuned = output(c.size());
  Bytes expected = tuned;
  const bool taken = kernels.multiply({types.result, &tuned[1]}, {types.a, a.data()},
                                      {types.b, b.data()}, addend, shape, arithmetic);
  if (taken) {
    plain::multiply({types.result, &expected[1]}, {types.a, a.data()}, {types.b, b.data()}, addend,
                    shape, arithmetic);
  }
  EXPECT_TRUE(tuned == expected) << name(types.a) << " x " << name(types.b) << " to "
                                 << name(types.result) << ", " << name(shape);
  return taken;
}

TEST_P(Tuned, ProductsOfEveryShapeGiveThePlainBits) {
  Random random(3);
  for (const Product types : {Product{F16, F16, F32}, Product{F32, F32, F32},
                              Product{F16, E4M3FN, F16}, Product{I8, U8, I32}}) {
    for (const std::uint32_t m : {1, 4, 5, 6, 8, 13, 16, 21}) {
      for (const std::uint32_t n : {1, 3, 8, 9, 16, 24, 32, 35, 48, 63}) {
        const auto k = static_cast<std::uint32_t>(random.between(1, 20));
        EXPECT_TRUE(compare(GetParam(), types, {m, k, n}, random, tame_element));
      }
    }
  }
}

TEST_P(Tuned, HardwareTilesGiveThePlainBits) {
  Random random(6);
  for (int round = 0; round < 8; ++round) {
    EXPECT_TRUE(compare(GetParam(), {F16, F16, F32}, {16, 16, 16}, random, tame_element));
    EXPECT_TRUE(compare(GetParam(), {F16, F16, F32}, {16, 16, 16}, random, wild_element));
    EXPECT_TRUE(compare(GetParam(), {I8, I8, I32}, {16, 32, 16}, random, wild_element));
  }
}

TEST_P(Tuned, ProductsOfEveryTypeAndChoiceGiveThePlainBits) {
  Random random(4);
  const std::array<Arithmetic, 8> choices = {{{},
                                              {.sum_order = SumOrder::Backward},
                                              {.sum_width = SumWidth::Result},
                                              {.sum_width = SumWidth::F64},
                                              {.sum_rounding = Rounding::TowardZero},
                                              {.conversion_rounding = Rounding::TowardZero},
                                              {.subnormals = Subnormals::Flush},
                                              {.fp8_overflow = Fp8Overflow::NanOrInfinity}}};
  for (const ComponentType a : kComponentTypes) {
    for (const ComponentType b : kComponentTypes) {
      for (const ComponentType result : kComponentTypes) {
        if (!compare(GetParam(), {a, b, result}, {2, 2, 3}, random, wild_element)) continue;
        for (const Arithmetic& arithmetic : choices) {
          compare(GetParam(), {a, b, result}, {5, 3, 9}, random, wild_element, arithmetic);
        }
      }
    }
  }
}

TEST_P(Tuned, LongSumsOfLargeBytesStayExact) {
  Random random(5);
  const auto large = [](ComponentType, Random& source) { return 254 + source.below(2); };
  EXPECT_TRUE(compare(GetParam(), {U8, U8, I32}, {3, 1023, 17}, random, large));
}

TEST_P(Tuned, ElementwiseFunctionsGiveThePlainBits) {
  constexpr std::size_t kCount = 8003;
  constexpr std::array kTypes = {U8, I8, I16, I32, I64, F16, F32, F64};  // Of each Scalar.
  Random random(6);
  std::array<std::array<Bytes, 3>, kTypes.size()> operands;
  const auto bit = [](ComponentType, Random& source) { return source.below(2); };
  for (std::size_t type = 0; type < kTypes.size(); ++type) {
    for (Bytes& operand : operands[type]) {
      operand = type == index_of(Scalar::Bool)
                    ? elements(U8, kCount, random, bit)
                    : elements(kTypes[type], kCount, random, wild_element);
    }
  }
  int taken = 0;
  for (std::size_t number = 0; number <= index_of(Op::Select); ++number) {
    const auto op = static_cast<Op>(number);
    for (std::size_t from = 0; from < kTypes.size(); ++from) {
      for (std::size_t to = 0; to < kTypes.size(); ++to) {
        const auto general = plain::elementwise_function(op, Scalar(from), Scalar(to));
        if (general == nullptr) continue;
        const auto quick = GetParam().elementwise_function(op, Scalar(from), Scalar(to));
        if (quick == nullptr) continue;
        ++taken;
        const Bytes& a = operands[op == Op::Select ? index_of(Scalar::Bool) : from][0];
        Bytes tuned = output(kCount * size_of(kTypes[to]));
        Bytes expected = tuned;
        quick(&tuned[1], a.data(), operands[from][1].data(), operands[from][2].data(), kCount);
        general(&expected[1], a.data(), operands[from][1].data(), operands[from][2].data(), kCount);
        EXPECT_TRUE(tuned == expected) << "op " << number << " on " << name(kTypes[from]);
      }
    }
  }
  EXPECT_GT(taken, 60);
}

}  // namespace
}  // namespace tilecheck::cpu
