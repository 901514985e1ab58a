// Accumulate: an A or a B matrix is added to an accumulator, with an exact result.
#include "cases/data/offer.h"
#include "cases/data/operands.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixUse;

constexpr std::array kAddendUses = {A, B};

struct Accumulate {
  MatrixScope scope;
  ComponentType sum;
  ComponentType addend;
  MatrixUse use;
  Shape shape;
  MatrixLayout layout = MatrixLayout::RowMajor;  // Of the addend.
};

void plan_accumulate(Plan& plan, const Accumulate& test) {
  const std::uint32_t count = test.shape.elements() > 1024 ? 2 : 6;
  const Region start = plan.input("start", test.sum, test.shape, {.padding = 0, .count = count});
  const Region addend =
      plan.input("addend", test.addend, test.shape, {test.layout, 256, 32, count});
  const Region result = plan.output("result", test.sum, test.shape, {.count = count});
  const Region after = plan.output("addend_after", test.addend, test.shape, {.count = count});
  for_each_instance(plan, test.scope, count, [&](const Expr& index) {
    const Expr sum = plan.load(start, Accumulator, test.scope, index);
    const Expr term = plan.load(addend, test.use, test.scope, index);
    plan.shader().accumulate(sum, term);
    plan.store(result, sum, index);
    plan.store(after, term, index);
  });
  plan.data([=](Data& data) {
    for (std::uint32_t index = 0; index < count; ++index) {
      const Summands both = exact_summands(data.random(), test.sum, test.addend, test.shape);
      data.put(start, both.start, index);
      data.put(addend, both.addend, index);
      data.expect(result, same_values(exact_sum(both.start, both.addend)),
                  {element_of(start, index), element_of(addend, index)}, {index});
      data.expect(after, same_values(both.addend), {element_of(addend, index)},
                  {index, "", Rule::MatrixIsValue});
    }
  });
}

Case accumulate(const Accumulate& test, Level level = Level::Quick) {
  CaseBuilder builder("accumulate", "accumulate");
  builder.with("scope", test.scope);
  builder.with("types", fmt::format("{}_{}", name(test.addend), name(test.sum)));
  builder.with("use", test.use).with("shape", test.shape).with("layout", test.layout);
  builder.note("type", test.addend).note("result", test.sum).level(level);
  builder.checks({Rule::Accumulate, Rule::MatrixIsValue, scope_rule(test.scope)});
  builder.purpose(
      "A matrix is added to an accumulator. Both types hold its values, and the sum is exact.");
  return builder.runs(instance_groups(test.scope),
                      [=](Plan& plan) { plan_accumulate(plan, test); });
}

void add_all_types(Cases& cases, const std::vector<Shape>& shapes, Level level) {
  // The specification asks for "compatible" types, which is taken to mean of one kind.
  const auto legal = [](ComponentType sum, ComponentType addend, MatrixUse use, Shape shape,
                        MatrixScope scope, MatrixLayout) {
    return is_float(sum) == is_float(addend) && is_legal(shape, use, scope);
  };
  for (const auto& [sum, addend, use, shape, scope, layout] :
       pairwise_where(legal, kComponentTypes, kComponentTypes, kAddendUses, shapes, kUniformScopes,
                      kPlainLayouts)) {
    cases.push_back(accumulate({scope, sum, addend, use, shape, layout}, level));
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  std::size_t turn = 0;
  for (const MatrixType& sum : offer.tiles) {
    for (const MatrixType& addend : offer.tiles) {
      if (sum.use != Accumulator || addend.use == Accumulator || sum.scope != addend.scope ||
          is_float(sum.component) != is_float(addend.component)) {
        continue;
      }
      const std::optional<Shape> shape = offer.common_shape(sum, addend);
      if (!shape) continue;
      // The quick level has each pair of types at Wave scope, with the uses in turn.
      const bool is_picked =
          addend.use == kAddendUses[(index_of(sum.component) + index_of(addend.component)) % 2];
      cases.push_back(
          accumulate({sum.scope, sum.component, addend.component, addend.use, *shape,
                      kPlainLayouts[turn++ % 3 % 2]},
                     sum.scope == MatrixScope::Wave && is_picked ? Level::Quick : Level::Full));
    }
  }
}

}  // namespace

Cases accumulate_cases(const Offer& offer) {
  Cases cases;
  for (const MatrixScope scope : kUniformScopes) {
    for (const MatrixUse use : kAddendUses) {
      for (const auto& [addend, sum] : {std::pair(F16, F16), {F16, F32}, {I8, I32}, {U8, I32}}) {
        const Shape tile = size_of(addend) == 1 ? Shape{32, 32} : Shape{16, 16};
        cases.push_back(accumulate({scope, sum, addend, use, {8, 16}, MatrixLayout::ColMajor}));
        cases.push_back(accumulate({scope, sum, addend, use, tile}));
      }
      cases.push_back(
          accumulate({scope, F32, F32, use, use == A ? Shape{128, 128} : Shape{127, 65}}));
    }
  }
  add_all_types(cases, {{1, 4}, {4, 1}, {5, 7}, {12, 20}, {33, 6}}, Level::Quick);
  add_all_types(cases, {{128, 128}, {127, 65}, {16, 1024}, {1024, 3}}, Level::Full);
  add_all_types(cases, {{8, 8}, {16, 16}, {16, 32}, {32, 16}}, Level::Full);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
