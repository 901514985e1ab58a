// AccumulatorLayout() may give either use. Nothing shows which is true, but it is one constant.
#include "cases/families/family.h"
#include "cases/shaders/instances.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;

constexpr std::uint32_t kThreads = 133;
constexpr std::uint32_t kGroups = 2;

void plan_query(Plan& plan) {
  const Region answers = plan.output_vectors("answers", {U32, 2}, kThreads * kGroups);
  plan.dispatch(kGroups);
  kernel::Builder& shader = plan.shader();
  const Expr mine = builtin(Builtin::DispatchThreadId);
  const auto ask = [&](std::uint32_t column) {
    shader.store(answers.buffer.bound, answers.vector_offset(mine) + 4 * column,
                 shader.accumulator_layout("use"));
  };
  ask(0);
  shader.when(equal(mine % 3, 1), [&] { ask(1); });

  plan.data([=](Data& data) {
    const Matrix before = data.initial(answers);
    const auto all = [&](MatrixUse use) {
      return same_bits(oracle::matrix_of(U32, answers.shape, [&](Coordinate at) {
        const bool asked = at.column == 0 || at.row % 3 == 1;
        return asked ? Number(static_cast<std::uint32_t>(use)) : before.at(at);
      }));
    };
    data.expect_one_of(answers, {all(MatrixUse::A), all(MatrixUse::B)}, {});
  });
}

// What the query is for. Both branches give the same sum.
void plan_branch(Plan& plan, MatrixScope scope) {
  constexpr Shape kShape{16, 16};
  constexpr std::uint32_t kCount = 4;
  const Region start = plan.input("start", F16, kShape, {.count = kCount});
  const Region addend = plan.input("addend", F16, kShape, {.count = kCount});
  const Region result = plan.output("result", F16, kShape, {.count = kCount});
  kernel::Builder& shader = plan.shader();
  for_each_instance(plan, scope, kCount, [&](const Expr& mine) {
    const Expr sum = plan.load(start, MatrixUse::Accumulator, scope, mine);
    const Expr layout = shader.accumulator_layout("use");
    for (const MatrixUse use : {MatrixUse::A, MatrixUse::B}) {
      shader.when(equal(layout, static_cast<std::uint32_t>(use)),
                  [&] { shader.accumulate(sum, plan.load(addend, use, scope, mine)); });
    }
    plan.store(result, sum, mine);
  });
  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < kCount; ++i) {
      const Accumulation terms = accumulation(data.random(), F16, kShape, 1);
      data.put(start, terms.start, i);
      data.put(addend, terms.addends.front(), i);
      data.expect(result, same_values(exact_sum(terms.start, terms.addends)),
                  {element_of(start, i), element_of(addend, i)}, {.index = i});
    }
  });
}

}  // namespace

Cases accumulator_layout_cases() {
  Cases cases = {CaseBuilder("accumulator_layout.query", "accumulator_layout")
                     .purpose("Every thread asks, and some ask again in divergent control flow.")
                     .checks({Rule::AccumulatorLayout})
                     .runs(threads(kThreads), plan_query)};
  for (const MatrixScope scope : kUniformScopes) {
    cases.push_back(
        CaseBuilder("accumulator_layout.branch", "accumulator_layout")
            .note("type", F16)
            .with("scope", scope)
            .purpose("The answer picks the use of a matrix that is then accumulated.")
            .checks({Rule::AccumulatorLayout, Rule::Accumulate})
            .runs(instance_groups(scope), [=](Plan& plan) { plan_branch(plan, scope); }));
  }
  return cases;
}

}  // namespace tilecheck::cases
