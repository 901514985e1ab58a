#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "cases/data/values.h"
#include "devices/cpu/profile.h"
#include "measure/data.h"
#include "measure/fit.h"

namespace tilecheck::measure {
namespace {

using enum ComponentType;
using cpu::ProductKind;
using oracle::Matrix;

ComponentType type_named(const std::string& word) {
  return *std::ranges::find(kComponentTypes, word, [](ComponentType type) { return name(type); });
}

Matrix read(std::istream& in, ComponentType type) {
  Matrix matrix{type};
  in >> std::hex >> matrix.shape.rows >> matrix.shape.columns;
  matrix.bits.resize(matrix.shape.elements());
  for (oracle::Bits& bits : matrix.bits) in >> bits;
  return matrix;
}

std::map<std::string, Evidence> h200_recordings() {
  const std::map<std::string, ProductKind> kinds = {{"wave", ProductKind::Wave},
                                                    {"group", ProductKind::ThreadGroup},
                                                    {"vector", ProductKind::Vector},
                                                    {"outer", ProductKind::Outer}};
  std::ifstream file(TILECHECK_SOURCE_DIR "/tests/recordings/h200.txt");
  std::map<std::string, Evidence> all;
  for (std::string kind, a, b, result; file >> kind >> a >> b >> result;) {
    Evidence& evidence = all[(std::ostringstream() << kind << ' ' << a << ' ' << b).str()];
    const caps::ProductTypes types{type_named(a), type_named(b), type_named(result)};
    evidence.use = {kinds.at(kind), types, 32};
    evidence.recordings.push_back({{read(file, types.a), read(file, types.b), types.accumulator,
                                    read(file, types.accumulator)},
                                   read(file, types.accumulator)});
  }
  return all;
}

TEST(Recordings, TheH100ProfileGivesThemAndAnAdderOfOneBitLessDoesNot) {
  const cpu::Choices hopper = cpu::load_profile("nvidia-h100").choices;
  cpu::Choices coarser = hopper;
  for (cpu::MatrixUnit& unit : coarser.matrix_units) --unit.adder->alignment_bits;
  const auto all = h200_recordings();
  EXPECT_EQ(all.size(), 7U);
  for (const auto& [product, evidence] : all) {
    EXPECT_TRUE(fits(evidence, hopper)) << product;
    EXPECT_FALSE(fits(evidence, coarser)) << product;
  }
}

oracle::Bits dot(const char* profile, const std::vector<oracle::Number>& a,
                 const std::vector<oracle::Number>& b, const oracle::Number& c) {
  const auto k = static_cast<std::uint32_t>(a.size());
  const oracle::Product product{oracle::matrix_of(F16, {1, k}, a),
                                oracle::matrix_of(F16, {k, 1}, b), F32,
                                oracle::filled(F32, {1, 1}, c)};
  return predict(product, {ProductKind::Wave, {F16, F16, F32}, 32},
                 cpu::load_profile(profile).choices)
      .bits.front();
}

TEST(Amd, Rdna3MissesSmallWholeNumbersOfMixedSigns) {
  EXPECT_EQ(dot("amd-rdna3", {3, 8}, {8, 4}, -1), 0x425c0001U);
  EXPECT_EQ(dot("amd-rdna3", {3, 8}, {8, 4}, 1), 0x42640000U);
  EXPECT_EQ(dot("amd-rdna4", {3, 8}, {8, 4}, -1), 0x425c0000U);
}

// Beside 1, a product of 2^-28 is cut to 0 if it is positive, and to -2^-24 if not.
TEST(Amd, Rdna4CutsTowardMinusInfinity) {
  EXPECT_EQ(dot("amd-rdna4", {1, 0x1p-14}, {1, 0x1p-14}, -1), 0U);
  EXPECT_EQ(dot("amd-rdna4", {1, -0x1p-14}, {1, 0x1p-14}, -1), 0xb3800000U);
}

std::size_t count_illegal(const oracle::AcceptableMatrix& legal, const Matrix& result) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < result.bits.size(); ++i) {
    count += legal.elements[i].accepts(result.type, result.bits[i]) ? 0 : 1;
  }
  return count;
}

// The oracle's bound and the models were written apart, so each checks the other.
void hold_to_the_oracle(Random& random, const cpu::ProductUse& use, const cpu::Choices& choices) {
  const auto [a, b, result] = use.types;
  SCOPED_TRACE(describe(ProductProbe{use.types, use.kind}));
  for (const std::uint32_t k : {1, 2, 5, 16, 48}) {
    const cases::OperandRequest request{use.types, {8, k, 8}, result};
    for (std::uint32_t flavour = 0; flavour < kFlavours; ++flavour) {
      const oracle::Product product = draw_operands(random, request, static_cast<Flavour>(flavour));
      EXPECT_EQ(count_illegal(bounded_product(product), predict(product, use, choices)), 0U)
          << "flavour " << flavour << ", K " << k;
    }
    for (const cases::Style style : cases::kStyles) {
      const oracle::Product product = exact_operands(random, request, style);
      EXPECT_EQ(count_illegal(exact_product(product, {}), predict(product, use, choices)), 0U)
          << name(style) << ", K " << k;
    }
    // Partial sums of these are often zero.
    const auto small = [&](ComponentType type, Shape shape) {
      return cases::whole_numbers(random, type, shape, -2, 2);
    };
    const oracle::Product product{small(a, {8, k}), small(b, {k, 8}), result,
                                  small(result, {8, 8})};
    EXPECT_EQ(count_illegal(exact_product(product, {}), predict(product, use, choices)), 0U);
  }
}

TEST(Judgement, EveryBuiltInAdderStaysWithinTheBound) {
  Random random(1);
  for (const std::string& profile : cpu::built_in_profiles()) {
    SCOPED_TRACE(profile);
    const cpu::Choices choices = cpu::load_profile(profile).choices;
    for (const cpu::MatrixUnit& unit : choices.matrix_units) {
      const std::uint32_t wave_size = unit.wave_sizes.empty() ? 32 : unit.wave_sizes.front();
      if (unit.products.front() == ProductKind::Outer) continue;
      for (const ComponentType type : unit.a) {
        for (const ComponentType result : unit.result) {
          if (type == F16 && result == BFloat16) continue;  // No profile offers it.
          hold_to_the_oracle(random, {unit.products.front(), {type, type, result}, wave_size},
                             choices);
        }
      }
    }
  }
}

TEST(Judgement, ALostTermOrBitOfExactDataIsStillIllegal) {
  Random random(2);
  for (const caps::ProductTypes& types : {caps::ProductTypes{F16, F16, F32},
                                          {F16, F16, F16},
                                          {BFloat16, BFloat16, BFloat16},
                                          {E4M3FN, E4M3FN, F32}}) {
    const ComponentType sum = types.accumulator;
    for (const cases::Style style : {cases::Style::Dense, cases::Style::WideA}) {
      const oracle::Product product = exact_operands(random, {types, {8, 64, 8}, sum}, style);
      const Matrix exact = exact_product(product);
      const oracle::AcceptableMatrix legal = exact_product(product, {});
      for (std::size_t i = 0; i < exact.bits.size(); ++i) {
        // Dense terms are whole numbers. Wide ones have one legal sum, unless it is zero.
        const double value = to_double(oracle::decode(sum, exact.bits[i]));
        const oracle::Bits wrong = style == cases::Style::Dense || value == 0
                                       ? oracle::encode(sum, value + 1)
                                       : exact.bits[i] ^ 1;
        EXPECT_FALSE(legal.elements[i].accepts(sum, wrong)) << spec_name(sum) << ' ' << name(style);
      }
    }
  }
}

}  // namespace
}  // namespace tilecheck::measure
