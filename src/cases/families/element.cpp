// Length, GetCoordinate, Get and Set, on the native types.
#include "cases/data/matrix_types.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/element_access.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using oracle::Acceptable;

struct Operation {
  std::string_view name;
  std::string_view purpose;
  Rule rule;
  void (*plan)(Plan&, const ElementAccess&);
};

constexpr Operation kGet{"get", "Every element is held by a thread, which reads it by index.",
                         Rule::Get, plan_get};
constexpr Operation kSet{"set", "Threads replace half of the elements, and then the others.",
                         Rule::Set, plan_set};

CaseBuilder builder_of(const Operation& operation, const ElementAccess& test) {
  CaseBuilder builder =
      with_matrix({fmt::format("element.{}", operation.name), operation.name}, test.type);
  builder.with("layout", test.layout).purpose(std::string(operation.purpose));
  builder.checks({operation.rule, Rule::GetCoordinate, Rule::Length, scope_rule(test.type.scope)});
  if (operation.rule == Rule::Set) builder.checks({Rule::MatrixIsValue});
  return builder;
}

void add(Cases& cases, const Operation& operation, const SampledMatrix& sample,
         MatrixLayout layout) {
  const bool large = is_large(sample.type.shape);
  for (const Values values : {Values::Distinct, Values::Special}) {
    if (large && values == Values::Special) continue;
    const std::uint32_t several = large ? 1 : 2;
    const ElementAccess test{sample.type, layout, values,
                             sample.type.scope == MatrixScope::Wave ? several : 1, several};
    cases.push_back(builder_of(operation, test)
                        .variant("values", values)
                        .level(sample.level)
                        .runs(groups_for(test.type.scope, test.waves),
                              [=](Plan& plan) { operation.plan(plan, test); }));
  }
}

// A ThreadGroup matrix is spread over whatever threads the group has.
void add_group_sizes(Cases& cases, const Operation& operation) {
  const ElementAccess test{{F32, {32, 32}, MatrixUse::Accumulator, MatrixScope::ThreadGroup}};
  for (const GroupForm form : kGroupForms) {
    cases.push_back(
        builder_of(operation, test).with("group", form).runs(groups_of(form), [=](Plan& plan) {
          operation.plan(plan, test);
        }));
  }
}

// The index is the greater of Length() + step and floor. A device that keeps only the low bits of
// an index, or reads it as signed, finds an element at one of these.
struct Probe {
  std::uint32_t step = 0;
  std::uint32_t floor = 0;
};

constexpr auto kProbes = std::to_array<Probe>(
    {{0, 0}, {1, 0}, {3, 0}, {0, 0x100}, {0, 0x10000}, {0, 1U << 30}, {0, 1U << 31}, {0, ~0U}});
constexpr auto kProbeCount = static_cast<std::uint32_t>(kProbes.size());

void plan_out_of_range(Plan& plan, const MatrixType& type) {
  const Shape per_thread{plan.group_size(), kProbeCount};
  const Region source = plan.input("source", type.component, type.shape);
  const Region probes = plan.input_vectors("probe", {U32, 2}, kProbeCount);
  const Region rows = plan.output("rows", U32, per_thread);
  const Region columns = plan.output("columns", U32, per_thread);
  const Region values = plan.output("values", type.component, per_thread);
  const Region result = plan.output("result", type.component, type.shape);

  kernel::Builder& shader = plan.shader();
  const Expr matrix = plan.load(source, type.use, type.scope);
  const Expr length = shader.length("count", matrix);
  shader.loop("p", 0, kProbeCount, 1, [&](const Expr& p) {
    const auto report = [&](const Region& region, const Expr& value) {
      const Expr row =
          region.offset_parameter + builtin(Builtin::GroupIndex) * region.stride_parameter;
      shader.store(region.buffer.bound, row + p * size_of(region.type), value);
    };
    const Expr probe = plan.load_vector(probes, p);
    const Expr index =
        shader.declare("index", maximum(length + element(probe, 0), element(probe, 1)));
    const Expr at = shader.get_coordinate("at", matrix, index);
    report(rows, element(at, 0));
    report(columns, element(at, 1));
    report(values, shader.get("value", matrix, index));
    shader.set(matrix, index, kernel::constant(type.component, 77));
  });
  plan.store(result, matrix);

  plan.data([=](Data& data) {
    const Matrix loaded = distinct_values(data.random(), type.component, type.shape);
    data.put(source, loaded);
    data.put(probes, oracle::matrix_of(U32, probes.shape, [](Coordinate at) {
               return at.column == 0 ? kProbes[at.row].step : kProbes[at.row].floor;
             }));
    const Check by_thread{.label = "a row for each thread, a column for each index"};
    data.expect(rows, uniformly(U32, per_thread, Acceptable::exactly(~0U)), {}, by_thread);
    data.expect(columns, uniformly(U32, per_thread, Acceptable::exactly(~0U)), {}, by_thread);
    data.expect(values, uniformly(type.component, per_thread, Acceptable::exactly(0)), {},
                by_thread);
    data.expect(result, same_bits(loaded), {element_of(source)});
  });
}

Case out_of_range(const SampledMatrix& sample) {
  return with_matrix({"element.out_of_range", "get_set"}, sample.type)
      .level(sample.level)
      .purpose("Each thread uses indices from Length() up to UINT32_MAX.")
      .checks({Rule::IndexOutOfRange, Rule::Length})
      .runs(groups_for(sample.type.scope),
            [type = sample.type](Plan& plan) { plan_out_of_range(plan, type); });
}

std::vector<SampledMatrix> native_samples(std::uint32_t turn) {
  std::vector<SampledMatrix> samples = sampled_matrices(turn);
  std::erase_if(samples,
                [](const SampledMatrix& sample) { return !is_native(sample.type.component); });
  return samples;
}

void add_offered(Cases& cases, const Offer& offer) {
  std::size_t turn = 0;
  for (const MatrixType& type : offer.tiles) {
    if (!is_native(type.component)) continue;
    // The quick level takes one of the three to each tile.
    const auto sample = [&](std::size_t own) {
      return SampledMatrix{type, turn % 3 == own ? Level::Quick : Level::Full};
    };
    add(cases, kGet, sample(0), kPlainLayouts[turn % 2]);
    add(cases, kSet, sample(1), kPlainLayouts[turn % 2]);
    cases.push_back(out_of_range(sample(2)));
    ++turn;
  }
}

}  // namespace

Cases element_cases(const Offer& offer) {
  Cases cases;
  std::uint32_t turn = 0;
  for (const Operation& operation : {kGet, kSet}) {
    // Each level takes the layouts in turn, and a third step keeps them from following the scope.
    std::array<std::size_t, 2> taken{};
    for (SampledMatrix& sample : native_samples(++turn)) {
      const std::size_t number = taken[sample.level == Level::Quick ? 0 : 1]++;
      const MatrixLayout layout = kPlainLayouts[(number + number / 4) % 2];
      // Each Set may copy the whole matrix, so the quick level narrows the largest.
      if (operation.rule == Rule::Set && sample.level == Level::Quick &&
          sample.type.shape.elements() > 4096) {
        SampledMatrix narrowed = sample;
        narrowed.type.shape.columns = 20;
        add(cases, operation, narrowed, layout);
        sample.level = Level::Full;
      }
      add(cases, operation, sample, layout);
    }
    for (const ComponentType component : kComponentTypes) {
      if (!is_native(component)) continue;
      for (const MatrixScope scope : kUniformScopes) {
        const std::size_t number = taken.front()++;
        add(cases, operation, {{component, kTellingShape, kUses[number % 3], scope}, Level::Quick},
            kPlainLayouts[number / 2 % 2]);
      }
    }
    add_group_sizes(cases, operation);
  }
  for (const SampledMatrix& sample : native_samples(++turn)) cases.push_back(out_of_range(sample));
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
