// Float sums that must round. A result may be anything in the interval that docs/judgement.md
// derives, and nothing else.
#include <algorithm>

#include "cases/families/family.h"
#include "cases/shaders/instances.h"
#include "cases/shaders/products.h"
#include "oracle/aligned.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixScope;

enum class Distribution : std::uint8_t {
  Centred,   // Like weights and activations. Terms cancel.
  Positive,  // Errors of one sign build up.
  OneTerm,   // One rounding, so only the two neighbours of the exact result are legal.
  TwoTerms,
  NonFinite,  // A few infinities and NaNs among centred values.
};

constexpr std::array kDistributions = {Distribution::Centred, Distribution::Positive,
                                       Distribution::OneTerm, Distribution::TwoTerms,
                                       Distribution::NonFinite};

std::string_view name(Distribution distribution) {
  constexpr std::array kNames = {"centred", "positive", "one_term", "two_terms", "non_finite"};
  return kNames.at(static_cast<std::size_t>(distribution));
}

void keep_terms(Random& random, Matrix& rows, std::uint32_t terms) {
  for (std::uint32_t row = 0; row < rows.shape.rows; ++row) {
    const std::vector<std::uint32_t> order = shuffled(random, rows.shape.columns);
    for (std::size_t i = terms; i < order.size(); ++i) rows.set({row, order[i]}, 0);
  }
}

// The bound on a sum grows with its terms, until it accepts anything. With this many it stays well
// below a typical total: docs/judgement.md has the reasoning.
std::uint32_t most_terms(const OperandRequest& request, const oracle::Latitude& latitude) {
  const auto [a, b, result] = request.types;
  std::uint64_t most = request.shape.k;
  for (const ComponentType working : working_types(a, b, result, latitude)) {
    most = std::min(most, (std::uint64_t{1} << oracle::precision(working)) / 32);
    if (const auto bits = oracle::alignment_bits(a, b, working)) {
      most = std::min(most, (std::uint64_t{1} << *bits) / 64);
    }
  }
  if (const auto narrowed = latitude.a_narrowed_to; narrowed && is_fp8(*narrowed)) {
    most = std::min(most, (std::uint64_t{1} << 2 * oracle::precision(*narrowed)) / 8);
  }
  return static_cast<std::uint32_t>(most);
}

// Each goes into a row and a column of its own, so that most results stay finite.
void plant_non_finite(Random& random, Matrix& matrix, std::uint32_t most = 3) {
  const std::vector<std::uint32_t> rows = shuffled(random, matrix.shape.rows);
  const std::vector<std::uint32_t> columns = shuffled(random, matrix.shape.columns);
  const std::array specials = {Number::nan(), Number::infinity(), Number::infinity(true)};
  for (std::size_t i = 0; i < std::min({most, matrix.shape.rows, matrix.shape.columns}); ++i) {
    if (encode_exactly(matrix.type, specials.at(i))) matrix.set({rows[i], columns[i]}, specials[i]);
  }
}

oracle::Latitude latitude_of(const Data& data, const OperandRequest& request) {
  const Allowances& allowed = data.allowances();
  return {.narrower_sums = allowed.emulated_outputs || allowed.open_sums,
          .fast_math = allowed.open_sums,
          .a_narrowed_to = request.a_also_in};
}

Sample sample_of(Data& data, const OperandRequest& request, Distribution distribution) {
  Random& random = data.random();
  const bool positive = distribution == Distribution::Positive;
  const auto draw = [&](ComponentType type, Shape shape) {
    return bell_shaped(random, type, shape, positive ? 1 : 0, positive ? 0.15 : 0.75);
  };
  oracle::Product product{draw(request.types.a, request.shape.a()),
                          draw(request.types.b, request.shape.b()), request.types.accumulator};
  if (request.addend) {
    const Shape shape = request.shape.accumulator();
    product.addend = distribution == Distribution::OneTerm
                         ? oracle::filled(*request.addend, shape, 0)
                         : draw(*request.addend, shape);
  }
  const oracle::Latitude latitude = latitude_of(data, request);
  std::uint32_t terms = most_terms(request, latitude);
  if (distribution == Distribution::OneTerm) terms = 1;
  if (distribution == Distribution::TwoTerms) terms = request.addend ? 1 : 2;
  keep_terms(random, product.a, terms);

  Sample sample{.label = std::string(name(distribution))};
  if (distribution == Distribution::NonFinite) {
    // Zeros must meet them too.
    if (product.a.shape.rows > 1) {
      for (std::uint32_t k = 0; k < request.shape.k; ++k) product.a.set({0, k}, 0);
    }
    if (product.b.shape.columns > 1) {
      for (std::uint32_t k = 0; k < request.shape.k; ++k) product.b.set({k, 0}, 0);
    }
    // Where all that they reach is undefined, more would leave too little to judge.
    const std::uint32_t most = latitude.fast_math ? 1 : 3;
    // What a narrowed operand makes of an infinity is open.
    if (!request.a_also_in) plant_non_finite(random, product.a, most);
    plant_non_finite(random, product.b, most);
    if (product.addend) plant_non_finite(random, *product.addend, most);
    sample.rule = Rule::NonFinite;
  }
  sample.result = bounded_product(product, latitude);
  sample.operands = std::move(product);
  return sample;
}

template <typename Product>
Case rounding(CaseBuilder builder, const Product& product, GroupSizes groups,
              Distribution first = {}) {
  builder.purpose(
      "Realistic data gives sums that round, each within a bound derived from its terms.");
  const Sampler sampler = [first](Data& data, const OperandRequest& request, std::uint32_t index) {
    return sample_of(data, request, kDistributions.at(static_cast<std::size_t>(first) + index));
  };
  return builder.runs(std::move(groups), [=](Plan& plan) { plan_product(plan, product, sampler); });
}

void add_matrix_products(Cases& cases) {
  constexpr auto kTypes = std::to_array<caps::ProductTypes>({{F16, F16, F32},
                                                             {F16, F16, F16},
                                                             {BFloat16, BFloat16, F32},
                                                             {F32, F32, F32},
                                                             {F64, F64, F64},
                                                             {BFloat16, BFloat16, BFloat16},
                                                             {E4M3FN, E4M3FN, F16},
                                                             {E5M2, E4M3FN, F32}});
  const auto add = [&](MatrixScope scope, const caps::ProductTypes& types, ProductShape shape,
                       bool accumulates, Level level) {
    const MatrixProduct product{scope, types, shape, accumulates, {}, kDistributions.size()};
    CaseBuilder builder = builder_of("rounding.multiply", product, Rule::Precision);
    cases.push_back(
        rounding(builder.checks({Rule::NonFinite}).level(level), product, instance_groups(scope)));
  };
  for (const caps::ProductTypes& types : kTypes) {
    const ProductShape tile{16, size_of(types.a) == 1 ? 32U : 16U, 16};
    for (const MatrixScope scope : kUniformScopes) {
      add(scope, types, tile, true, Level::Quick);
      add(scope, types, scope == Wave ? ProductShape{8, 8, 8} : ProductShape{7, 4, 9}, false,
          Level::Quick);
      for (const ProductShape shape : {tile, {32, 128, 32}, {8, 16, 8}, {13, 37, 11}}) {
        for (const bool accumulates : {false, true})
          add(scope, types, shape, accumulates, Level::Full);
      }
    }
    add(ThreadGroup, types, {16, 1024, 16}, true, Level::Full);
  }
}

void add_vector_products(Cases& cases) {
  const auto add = [&](const VectorProduct& product, Level level) {
    for (const Distribution distribution : kDistributions) {
      CaseBuilder builder = builder_of("rounding.matvec", product, Rule::Precision).level(level);
      if (distribution == Distribution::NonFinite) builder.checks({Rule::NonFinite});
      cases.push_back(rounding(builder.variant("data", name(distribution)), product,
                               threads(product.threads), distribution));
    }
  };
  constexpr MatrixLayout kLayout = MatrixLayout::MulOptimal;
  for (const VectorTypes& types : {VectorTypes{F16, F16, F16},
                                   {F16, F16, F32},
                                   {F32, F32, F32},
                                   {F16, E4M3FN, F16},
                                   {F16, E5M2, F16},
                                   {E4M3FN, E4M3FN, F16}}) {
    const Bias bias{types.result};
    add({types, {16, 16}, kLayout, bias, 8}, Level::Quick);
    add({types, {16, 8}, kLayout, std::nullopt, 8}, Level::Quick);
    add({types, {64, 128}, kLayout, bias, 33}, Level::Full);
  }
  // The conversion only feeds the product, so a device that emulates FP8 may drop it.
  for (const ComponentType type : {E4M3FN, E5M2}) {
    add({{type, type, F16}, {16, 16}, kLayout, Bias{F16}, 8, 1, F16}, Level::Quick);
  }
}

void add_outer_products(Cases& cases) {
  for (const auto& [input, result] : {std::pair(F16, F16), {F16, F32}, {F32, F32}}) {
    const OuterProduct product{input, result, {16, 12}, 8, 2};
    for (const Distribution distribution : kDistributions) {
      CaseBuilder builder = builder_of("rounding.outer_product", product, Rule::Precision);
      if (distribution == Distribution::NonFinite) builder.checks({Rule::NonFinite});
      cases.push_back(rounding(builder.variant("data", name(distribution)), product,
                               threads(product.threads), distribution));
    }
  }
}

void plan_accumulate(Plan& plan, MatrixScope scope, ComponentType from, ComponentType to) {
  constexpr Shape kShape{16, 16};
  const Region start = plan.input("start", to, kShape);
  const Region addend = plan.input("addend", from, kShape);
  const Region result = plan.output("result", to, kShape);
  const Expr sum = plan.load(start, MatrixUse::Accumulator, scope);
  plan.shader().accumulate(sum, plan.load(addend, MatrixUse::A, scope));
  plan.store(result, sum);
  plan.data([=](Data& data) {
    Matrix first = bell_shaped(data.random(), to, kShape, 0, 8);
    Matrix second = bell_shaped(data.random(), from, kShape, 0, 1);
    plant_non_finite(data.random(), first);
    plant_non_finite(data.random(), second);
    data.put(start, first);
    data.put(addend, second);
    data.expect(result, bounded_sum(first, second), {element_of(start), element_of(addend)});
  });
}

void add_accumulations(Cases& cases) {
  for (const MatrixScope scope : kUniformScopes) {
    for (const auto& types :
         {std::pair(F16, F16), {F16, F32}, {F32, F32}, {BFloat16, BFloat16}, {F64, F64}}) {
      CaseBuilder builder("rounding.accumulate", "accumulate");
      builder.with("scope", scope);
      builder.with("types", fmt::format("{}_{}", name(types.first), name(types.second)));
      builder.note("type", types.first).note("result", types.second);
      builder.checks({Rule::Precision, Rule::Accumulate, Rule::NonFinite});
      builder.purpose("One addition rounds to a neighbour of the exact sum.");
      cases.push_back(builder.runs(groups_for(scope), [=](Plan& plan) {
        plan_accumulate(plan, scope, types.first, types.second);
      }));
    }
  }
}

}  // namespace

Cases rounding_cases() {
  Cases cases;
  add_matrix_products(cases);
  add_vector_products(cases);
  add_outer_products(cases);
  add_accumulations(cases);
  return cases;
}

}  // namespace tilecheck::cases
