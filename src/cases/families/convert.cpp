// Convert: vectors from every type to every other. Results are compared as stored bytes, never by
// converting them back.
#include <algorithm>

#include "cases/data/edges.h"
#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using oracle::Bits;

constexpr std::uint32_t kThreads = 128;
constexpr std::uint32_t kUsualLength = 32;

struct Convert {
  ComponentType from;
  ComponentType to;
  // All that the shader can convert to. A parameter picks `to`, so that they share a pipeline.
  std::vector<ComponentType> targets;
  std::uint32_t length = kUsualLength;
  bool exhaustive = false;

  std::uint32_t count() const {
    const std::uint32_t values = exhaustive ? 1U << 8 * size_of(from) : most_probes(from);
    return std::clamp(divide_up(values, length), 3U, 2048U);
  }
  std::uint32_t group_size() const { return std::min(count(), kThreads); }
};

void plan_convert(Plan& plan, const Convert& test) {
  const std::uint32_t count = round_up(test.count(), test.group_size());
  const Region source = plan.input_vectors("source", {test.from, test.length}, count);
  const Buffer output = plan.buffer("result", Access::Writable);
  const Expr wanted = plan.parameter("target_type", static_cast<std::uint32_t>(test.to));
  kernel::Builder& shader = plan.shader();
  const Expr thread = instance_index(MatrixScope::Thread);
  const Expr vector = plan.load_vector(source, thread);
  Region result;
  for (const ComponentType target : test.targets) {
    const std::string label = fmt::format("to_{}", name(target));
    const Region region = plan.vectors(output, label, {target, test.length}, count);
    if (target == test.to) result = region;
    shader.when(equal(wanted, static_cast<std::uint32_t>(target)),
                [&] { plan.store(region, shader.convert(label, target, vector), thread); });
  }
  plan.dispatch(count / test.group_size());

  plan.data([=](Data& data) {
    const std::vector<Bits> values = test.exhaustive
                                         ? every_value(data.random(), test.from)
                                         : conversion_probes(data.random(), test.from, test.to);
    const Matrix vectors = cyclic(test.from, source.shape, values, 0);
    data.put(source, vectors);
    data.expect(result, converted(vectors, test.to), {element_of(source)},
                {.label = "a row is a thread"});
  });
}

Case convert(const Convert& test, Level level = Level::Quick) {
  CaseBuilder builder("convert", "convert");
  builder.with("type", test.from).variant("result", test.to);
  builder.with("length", fmt::format("x{}", test.length));
  builder.note("scope", MatrixScope::Thread).level(level);
  builder.checks({conversion_rule(test.from, test.to), Rule::Convert});
  if (!is_native(test.from) || !is_native(test.to)) builder.checks({Rule::Packing});
  if (is_fp8(test.from) || is_fp8(test.to)) builder.checks({Rule::Fp8Formats});
  builder.purpose(
      fmt::format("Convert turns {} {} into {}.",
                  test.exhaustive ? "every value of" : "the limits, ties and special values of",
                  spec_name(test.from), spec_name(test.to)));
  return builder.runs(threads(test.group_size()), [=](Plan& plan) { plan_convert(plan, test); });
}

}  // namespace

Cases convert_cases() {
  // A shader skips whole, so it joins only types that a Direct3D device owes together or not at
  // all.
  const std::vector<std::vector<ComponentType>> groups = {
      {I16},    {U16},          {I32},      {U32},          {F16, F32},
      {I8, U8}, {E4M3FN, E5M2}, {BFloat16}, {I64, U64, F64}};
  Cases cases;
  for (const ComponentType from : kComponentTypes) {
    for (std::vector<ComponentType> targets : groups) {
      std::erase(targets, from);
      for (const ComponentType to : targets) {
        cases.push_back(convert({from, to, targets, kUsualLength, size_of(from) <= 2}));
      }
    }
  }

  // Most of these lengths leave the last packed word partly empty.
  using Types = std::pair<ComponentType, ComponentType>;
  const auto pairs = std::to_array<Types>({{F32, I8},
                                           {F16, E4M3FN},
                                           {E5M2, F16},
                                           {U8, I32},
                                           {F32, BFloat16},
                                           {I8, U8},
                                           {BFloat16, E5M2},
                                           {F32, F16}});
  const auto lengths =
      std::to_array<std::uint32_t>({1, 2, 3, 4, 5, 6, 7, 9, 127, kMaxVectorLength});
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    for (std::size_t j = 0; j < pairs.size(); ++j) {
      const auto [from, to] = pairs[j];
      const bool quick = (i + j) % 3 == 0;
      cases.push_back(convert({from, to, {to}, lengths[i]}, quick ? Level::Quick : Level::Full));
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
