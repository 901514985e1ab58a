// Threads add the outer products of their vectors to one matrix, with a result that is exact.
#include "cases/families/family.h"
#include "cases/shaders/products.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;

constexpr std::array kInputs = {I16, U16, I32, U32, I64, U64, F16, F32, F64};
constexpr auto kSmallShapes = std::to_array<Shape>({{1, 1}, {4, 8}, {8, 4}, {3, 5}, {17, 9}});
constexpr auto kLargeShapes = std::to_array<Shape>({{128, 128}, {128, 4}, {1, 128}, {65, 33}});

Case outer_product(const OuterProduct& product, Style style, Level level = Level::Quick) {
  CaseBuilder builder = builder_of("outer_product", product).variant("data", style).level(level);
  builder.purpose("Each thread adds the outer product of its two vectors to one matrix, exactly.");
  return builder.runs(threads(product.threads),
                      [=](Plan& plan) { plan_product(plan, product, exact_samples(style)); });
}

// Thread 0 has the top bit set in its first vector, and thread 1 in its second. The other vectors
// are small, so the result's type need be only a few bits wider than theirs.
Sample top_bit_sample(Data& data, const OperandRequest& request, std::uint32_t /*index*/) {
  const ComponentType input = request.types.a;
  const ComponentType result = request.types.accumulator;
  const oracle::Bits top = oracle::Bits{1} << (8 * size_of(input) - 1);
  const auto vectors = [&](std::uint32_t length, std::uint32_t large_thread) {
    Matrix rows{input, {2, length}, {}};
    for (std::uint32_t i = 0; i < 2 * length; ++i) {
      rows.bits.push_back(i / length == large_thread ? top | data.random().below(top)
                                                     : 1 + data.random().below(7));
    }
    return rows;
  };
  Sample sample{.label = "top_bit"};
  sample.operands.a = transposed(vectors(request.shape.m, 0));
  sample.operands.b = vectors(request.shape.n, 1);
  sample.operands.result = result;
  sample.operands.addend = oracle::filled(result, request.shape.accumulator(), 3);
  sample.result = exact_product(sample.operands, data.latitude());
  return sample;
}

// No source says what a negative input is to an unsigned matrix, so that has no case.
void add_signs(Cases& cases) {
  for (const ComponentType input : {I16, U16, I32, U32}) {
    for (const ComponentType result : {I32, U32, I64, U64}) {
      if (size_of(result) <= size_of(input) || (is_unsigned(result) && !is_unsigned(input)))
        continue;
      const OuterProduct product{input, result, {4, 8}, 2};
      cases.push_back(
          builder_of("outer_product.sign", product)
              .purpose("Integers with their top bit set keep their own sign in a wider matrix.")
              .runs(threads(product.threads),
                    [=](Plan& plan) { plan_product(plan, product, top_bit_sample); }));
    }
  }
}

}  // namespace

Cases outer_product_cases() {
  Cases cases;
  for (const auto& [input, result] : {std::pair(F16, F16), {F16, F32}, {F32, F32}}) {
    for (const Style style : kStyles) {
      cases.push_back(outer_product({input, result, {16, 8}}, style));
      cases.push_back(outer_product({input, result, {16, 16}, 6, 2}, style));
    }
    // The largest wave is full, and a second one has begun.
    cases.push_back(outer_product({input, result, {8, 12}, 136}, Style::Dense));
    for (const Shape shape : joined(kSmallShapes, kLargeShapes)) {
      cases.push_back(outer_product({input, result, shape, 3}, Style::Dense));
    }
  }

  const auto of_one_kind = [](ComponentType input, ComponentType result, const auto&...) {
    return is_float(input) == is_float(result);
  };
  const std::array styles = {Style::Dense, Style::WideA, Style::WideB, Style::Extreme};
  for (const auto& [input, result, shape, style, count] :
       pairwise_where(of_one_kind, kInputs, kComponentTypes, kSmallShapes, styles,
                      std::to_array<std::uint32_t>({1, 5}))) {
    cases.push_back(outer_product({input, result, shape, count}, style));
  }
  for (const auto& [input, result, shape, style] :
       pairwise_where(of_one_kind, kInputs, kComponentTypes, kLargeShapes, kStyles)) {
    cases.push_back(outer_product({input, result, shape, 4, 2}, style, Level::Full));
  }
  add_signs(cases);
  return cases;
}

}  // namespace tilecheck::cases
