// Cast: from every type to every type, between uses, and transposed.
#include "cases/data/edges.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixUse;
using oracle::Bits;
using Types = std::pair<ComponentType, ComponentType>;

enum class Values : std::uint8_t {
  Probes,      // Limits, ties, subnormals, infinities and NaN; every value of an 8-bit type.
  Exhaustive,  // Every value of a 16-bit type.
  Positions,   // Values that both types hold, and that tell the elements apart.
};

std::string_view name(Values values) {
  if (values == Values::Probes) return "probes";
  return values == Values::Exhaustive ? "exhaustive" : "positions";
}

constexpr std::array kTransposes = {false, true};

struct Cast {
  MatrixScope scope;
  ComponentType from;
  ComponentType to;
  MatrixUse from_use;
  MatrixUse to_use;
  Shape shape;
  bool transposes;
  Values values = Values::Probes;

  Shape new_shape() const { return transposes ? shape.transposed() : shape; }
  bool is_legal() const {
    return cases::is_legal(shape, from_use, scope) && cases::is_legal(new_shape(), to_use, scope);
  }
  std::uint32_t count() const {
    if (values == Values::Positions) return 2;
    const std::uint32_t most = values == Values::Exhaustive ? 1U << 16 : most_probes(from);
    return std::max(2U, divide_up(most, shape.elements()));
  }
};

std::vector<Bits> values_of(Random& random, const Cast& test) {
  if (test.values == Values::Probes) return conversion_probes(random, test.from, test.to);
  if (test.values == Values::Exhaustive) return every_value(random, test.from);
  const Shape all{test.count(), test.shape.elements()};
  if (test.from == test.to) return distinct_values(random, test.from, all).bits;
  const std::uint64_t most =
      std::min({whole_limit(test.from), whole_limit(test.to), whole_limit(I32)});
  return whole_numbers(random, test.from, all, 0, static_cast<std::int64_t>(most)).bits;
}

void plan_cast(Plan& plan, const Cast& test) {
  const std::uint32_t count = test.count();
  const Region source = plan.input("source", test.from, test.shape, {.padding = 0, .count = count});
  const Region result = plan.output("result", test.to, test.new_shape(), {.count = count});
  const Region after = plan.output("source_after", test.from, test.shape, {.count = count});
  for_each_instance(plan, test.scope, count, [&](const Expr& index) {
    const Expr matrix = plan.load(source, test.from_use, test.scope, index);
    const Expr cast = plan.shader().cast("result", matrix, test.to, test.to_use, test.transposes);
    plan.store(result, cast, index);
    plan.store(after, matrix, index);
  });
  plan.data([=](Data& data) {
    const std::vector<Bits> values = values_of(data.random(), test);
    for (std::uint32_t index = 0; index < count; ++index) {
      const Matrix matrix = cyclic(test.from, test.shape, values, index * test.shape.elements());
      data.put(source, matrix, index);
      data.expect(result, converted(test.transposes ? transposed(matrix) : matrix, test.to),
                  {(test.transposes ? mirrored_element_of : element_of)(source, index)}, {index});
      data.expect(after, converted(matrix, test.from), {element_of(source, index)},
                  {index, "", Rule::MatrixIsValue});
    }
  });
}

Case cast(const Cast& test, Level level = Level::Quick) {
  CaseBuilder builder("cast", "cast");
  builder.with("scope", test.scope)
      .with("types", fmt::format("{}_to_{}", name(test.from), name(test.to)));
  builder.with("uses", fmt::format("{}_to_{}", name(test.from_use), name(test.to_use)));
  builder.with("shape", test.shape).with("transpose", test.transposes ? "transposed" : "straight");
  builder.variant("data", name(test.values)).note("type", test.from).note("result", test.to);
  if (test.values != Values::Positions) builder.checks({conversion_rule(test.from, test.to)});
  if (test.transposes) builder.checks({Rule::CastTranspose});
  builder.checks({Rule::Cast, Rule::MatrixIsValue, scope_rule(test.scope)}).level(level);
  if (is_fp8(test.from) || is_fp8(test.to)) builder.checks({Rule::Fp8Formats});
  builder.purpose(
      test.values == Values::Positions
          ? "Cast puts each element in its place, and leaves its source as it was."
          : "Cast converts each element by the rules, and leaves its source as it was.");
  return builder.runs(instance_groups(test.scope), [=](Plan& plan) { plan_cast(plan, test); });
}

// As a shader passes a product on to the next layer, and widens an input.
void add_hardware_casts(Cases& cases, MatrixScope scope) {
  for (const bool transposes : kTransposes) {
    for (const MatrixUse from : kUses) {
      for (const MatrixUse to : kUses) {
        cases.push_back(cast({scope, F16, F16, from, to, {16, 32}, transposes, Values::Positions}));
      }
    }
    cases.push_back(cast({scope, F32, F16, Accumulator, A, {16, 16}, transposes}));
    cases.push_back(cast({scope, I32, I8, Accumulator, A, {32, 32}, transposes}));
    cases.push_back(cast({scope, F16, F32, Accumulator, Accumulator, {8, 16}, transposes}));
  }
  for (const auto& [from, to] : {std::pair(F32, F16), {F32, I32}, {I32, F32}, {I32, F16}}) {
    cases.push_back(cast({scope, from, to, Accumulator, Accumulator, {16, 16}, false}));
  }
  const Level level = scope == MatrixScope::Wave ? Level::Quick : Level::Full;
  cases.push_back(cast(
      {scope, F16, F32, Accumulator, Accumulator, {16, 16}, false, Values::Exhaustive}, level));
}

void add_all_types(Cases& cases, const std::vector<Shape>& shapes, Level level) {
  const auto legal = [](const auto&... values) { return Cast{values...}.is_legal(); };
  for (const auto& row : pairwise_where(legal, kUniformScopes, kComponentTypes, kComponentTypes,
                                        kUses, kUses, shapes, kTransposes)) {
    Cast test = std::apply([](const auto&... values) { return Cast{values...}; }, row);
    cases.push_back(cast(test, level));
    test.values = Values::Exhaustive;
    if (size_of(test.from) == 2 && level == Level::Full) cases.push_back(cast(test, level));
  }
}

void add_shapes(Cases& cases, const std::vector<Types>& types, const std::vector<Shape>& shapes,
                Level level) {
  const auto cast_of = [](MatrixScope scope, const auto& pair, const auto&... values) {
    return Cast{scope, pair.first, pair.second, values..., Values::Positions};
  };
  const auto legal = [&](const auto&... values) { return cast_of(values...).is_legal(); };
  for (const auto& row :
       pairwise_where(legal, kUniformScopes, types, kUses, kUses, shapes, kTransposes)) {
    cases.push_back(cast(std::apply(cast_of, row), level));
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  const auto cast_of = [&](MatrixScope scope, ComponentType from, ComponentType to,
                           MatrixUse from_use, MatrixUse to_use,
                           bool transposes) -> std::optional<Cast> {
    if (!offer.tile(from, from_use, scope) || !offer.tile(to, to_use, scope)) return std::nullopt;
    const std::optional<Shape> shape =
        offer.common_shape({from, {}, from_use, scope}, {to, {}, to_use, scope}, transposes);
    if (!shape) return std::nullopt;
    const Cast test{scope, from, to, from_use, to_use, *shape, transposes};
    return test.is_legal() ? std::optional(test) : std::nullopt;
  };
  const auto allowed = [&](const auto&... values) { return cast_of(values...).has_value(); };
  for (const auto& row : pairwise_where(allowed, kUniformScopes, offer.components, offer.components,
                                        kUses, kUses, kTransposes)) {
    cases.push_back(cast(*std::apply(cast_of, row)));
  }
}

}  // namespace

Cases cast_cases(const Offer& offer) {
  Cases cases;
  for (const MatrixScope scope : kUniformScopes) add_hardware_casts(cases, scope);
  add_all_types(cases, {{12, 20}, {17, 15}, {4, 100}}, Level::Quick);
  add_all_types(cases, {{16, 16}, {32, 32}, {16, 32}}, Level::Full);

  const std::vector<Shape> shapes = {{1, 1},   {1, 4},   {4, 4},     {4, 8},   {5, 3},
                                     {128, 4}, {33, 65}, {128, 128}, {2, 1024}};
  add_shapes(cases, {{I16, I16}, {F32, F64}, {E4M3FN, F16}}, shapes, Level::Quick);
  add_shapes(cases, {{F16, F16}, {F32, F32}, {I8, I8}, {F32, F16}, {U8, I32}, {U64, U64}},
             joined(shapes, std::vector<Shape>{{8, 8}, {16, 8}, {64, 48}}), Level::Full);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
