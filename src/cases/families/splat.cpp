// Splat of run-time values, of constants, and of values that have to be converted.
#include <algorithm>

#include "cases/data/edges.h"
#include "cases/data/matrix_types.h"
#include "cases/data/moved_values.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using oracle::Bits;

// The scalar type in which a shader writes a value for such a matrix.
ComponentType scalar_for(ComponentType component) {
  if (is_native(component)) return component;
  if (is_float(component)) return F32;
  return is_unsigned(component) ? U32 : I32;
}

oracle::AcceptableMatrix filled_with(const Region& result, ComponentType from, Bits bits) {
  return uniformly(result.type, result.shape, oracle::converted(from, bits, result.type));
}

enum class Lanes : std::uint8_t { Uniform, FirstLane };

void plan_value(Plan& plan, const MatrixType& type, Lanes lanes) {
  const ComponentType scalar = scalar_for(type.component);
  const std::uint32_t count = is_large(type.shape) ? 2 : 6;
  const Region values = plan.input_vectors("values", {scalar, 2}, count);
  const Region result = plan.output("result", type.component, type.shape, {.count = count});
  for_each_instance(plan, type.scope, count, [&](const Expr& mine) {
    const Expr value =
        element(plan.load_vector(values, mine), minimum(builtin(Builtin::LaneIndex), 1));
    plan.store(result, plan.shader().splat("filled", type, value), mine);
  });
  plan.data([=](Data& data) {
    Matrix given = retyped(distinct_values(data.random(), type.component, values.shape), scalar);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (lanes == Lanes::Uniform) given.set({i, 1}, given.at({i, 0}));
      data.expect(result, filled_with(result, scalar, given.bits_at({i, 0})),
                  {block_of(values, {{i, 0}, {1, 2}})}, {.index = i});
    }
    data.put(values, given);
  });
}

void add_values(Cases& cases, const std::vector<SampledMatrix>& samples) {
  for (const SampledMatrix& sample : samples) {
    for (const Lanes lanes : {Lanes::Uniform, Lanes::FirstLane}) {
      const bool uniform = lanes == Lanes::Uniform;
      cases.push_back(
          with_matrix({"splat.value", "splat"}, sample.type)
              .variant("lanes", uniform ? "uniform" : "first_lane")
              .level(sample.level)
              .purpose(uniform ? "Each wave or group fills a matrix with a value of its own."
                               : "A wave's first lane has another value than the others.")
              .checks({Rule::Splat, Rule::Construction, scope_rule(sample.type.scope)})
              .runs(instance_groups(sample.type.scope),
                    [=](Plan& plan) { plan_value(plan, sample.type, lanes); }));
    }
  }
}

// A compiler folds these, and may treat a matrix of zeros or of ones in a way of its own.
void plan_constants(Plan& plan, const MatrixType& type) {
  const ComponentType scalar = scalar_for(type.component);
  std::vector<double> constants = {0, 1, 96};
  if (!is_unsigned(scalar)) constants.push_back(-1);
  if (is_float(scalar)) constants.insert(constants.end(), {-0.0, 0.375});
  const auto count = static_cast<std::uint32_t>(constants.size());
  const Region result = plan.output("result", type.component, type.shape, {.count = count});
  for (std::uint32_t i = 0; i < count; ++i) {
    plan.store(result, plan.shader().splat("filled", type, kernel::constant(scalar, constants[i])),
               i);
  }
  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < count; ++i) {
      data.expect(result, filled_with(result, scalar, encode(scalar, Number(constants[i]))), {},
                  {.index = i, .label = fmt::format("Splat({})", constants[i])});
    }
  });
}

void add_constants(Cases& cases) {
  std::size_t turn = 0;
  for (const SampledMatrix& sample : sampled_matrices(5)) {
    if (sample.level != Level::Quick || is_large(sample.type.shape)) continue;
    cases.push_back(with_matrix({"splat.constant", "splat"}, sample.type)
                        .level(turn++ % 3 == 2 ? Level::Full : Level::Quick)
                        .purpose("Constants, zero among them, fill matrices over poison.")
                        .checks({Rule::Splat})
                        .runs(groups_for(sample.type.scope),
                              [=](Plan& plan) { plan_constants(plan, sample.type); }));
  }
}

// Before Dialect::Signed, DXIL does not say whether an integer operand has a sign. Only the cases
// of splat.sign depend on that; in the others it does not matter, or is as in the matrix.
bool is_unambiguous(ComponentType from, Bits bits, ComponentType to) {
  return is_float(from) || is_unsigned(from) == is_unsigned(to) ||
         bits >> (8 * size_of(from) - 1) == 0;
}

constexpr std::uint32_t kProbesPerSource = 48;

std::vector<Bits> probes_for(Random& random, ComponentType from, ComponentType to) {
  std::vector<Bits> probes;
  // The last ties to even lie just beyond a float's whole numbers.
  const Number beyond = Number(1).scaled(std::min(oracle::precision(to), 62));
  for (const Number& value :
       {Number(0), Number(0.5), Number(1.5), Number(2.5), Number(2.75), beyond + 1, beyond + 3,
        oracle::largest(to), oracle::largest(from), oracle::smallest_positive(to),
        oracle::smallest_positive(from), Number::infinity(), Number::nan()}) {
    probes.insert(probes.end(), {encode(from, value), encode(from, -value)});
  }
  std::ranges::sort(probes);
  probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
  const std::vector<Bits> others = conversion_probes(random, from, to);
  probes.insert(probes.end(), others.begin(), others.end());
  std::erase_if(probes, [&](Bits bits) { return !is_unambiguous(from, bits, to); });
  probes.resize(kProbesPerSource);
  return probes;
}

// All but a few have their top bit set, and so are another number with the other sign.
std::vector<Bits> sign_probes(Random& random, ComponentType from, ComponentType /*to*/) {
  const Bits top = Bits{1} << (8 * size_of(from) - 1);
  const Bits ones = top | (top - 1);
  std::vector<Bits> probes = {ones, top, top + 1, ones - 1, ones - 95, top - 1, 1};
  while (probes.size() < kProbesPerSource) probes.push_back(top | random.below(top));
  return probes;
}

using Probes = std::vector<Bits> (*)(Random& random, ComponentType from, ComponentType to);

void plan_conversion(Plan& plan, const MatrixType& type, ComponentType from, Probes probes) {
  const std::string suffix = fmt::format("from_{}", name(from));
  const Region values = plan.input_vectors("values_" + suffix, {from, kProbesPerSource});
  const Region result = plan.output("result_" + suffix, type.component, type.shape,
                                    {.padding = 0, .count = kProbesPerSource});
  kernel::Builder& shader = plan.shader();
  shader.loop("i", 0, plan.parameter("count_" + suffix, kProbesPerSource), 1, [&](const Expr& i) {
    const Expr value = shader.load("value", from, values.buffer.bound,
                                   values.offset_parameter + i * size_of(from));
    plan.store(result, shader.splat("filled", type, value), i);
  });
  plan.data([=](Data& data) {
    const Matrix given{from, values.shape, probes(data.random(), from, type.component)};
    data.put(values, given);
    for (std::uint32_t i = 0; i < kProbesPerSource; ++i) {
      data.expect(result, filled_with(result, from, given.bits[i]),
                  {block_of(values, {{0, i}, {1, 1}})},
                  {i, "Splat of " + oracle::describe(from, given.bits[i]),
                   conversion_rule(from, type.component)});
    }
  });
}

struct Sources {
  std::string_view name;
  std::vector<ComponentType> types;
};

void add_conversions(Cases& cases) {
  // A device may lack 64-bit scalars, so they have shaders of their own.
  const std::array all_sources = {Sources{"from_floats", {F16, F32}},
                                  Sources{"from_integers", {I16, U16, I32, U32}},
                                  Sources{"from_64_bits", {I64, U64, F64}}};
  const auto add = [&](const MatrixType& type, const Sources& sources, Level level) {
    CaseBuilder builder = with_matrix({"splat.convert", "splat"}, type);
    builder.with("sources", sources.name).level(level).checks({Rule::Splat});
    builder.purpose("Limits, ties, subnormals and infinities are converted to the matrix's type.");
    for (const ComponentType from : sources.types)
      builder.checks({conversion_rule(from, type.component)});
    cases.push_back(builder.runs(groups_for(type.scope), [=](Plan& plan) {
      for (const ComponentType from : sources.types) plan_conversion(plan, type, from, probes_for);
    }));
  };
  const std::vector<MatrixType> hardware = hardware_matrices();
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    const auto tile = std::ranges::find(hardware, component, &MatrixType::component);
    for (const Sources& sources : all_sources) {
      ++turn;
      for (const MatrixScope scope : kUniformScopes) {
        const bool quick = tile == hardware.end() || &sources == &all_sources.back();
        add({component, {4, 5}, kUses[turn / 2 % 3], scope}, sources,
            quick && scope == kUniformScopes[turn % 2] ? Level::Quick : Level::Full);
      }
      if (tile != hardware.end() && &sources != &all_sources.back())
        add(*tile, sources, Level::Quick);
    }
  }
}

// Each source has a case of its own, because a dialect without the sign gets just some wrong.
void add_signs(Cases& cases) {
  constexpr std::array kSources = {I16, U16, I32, U32, I64, U64};
  const std::vector<MatrixType> hardware = hardware_matrices();
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    ++turn;
    const auto tile = std::ranges::find(hardware, component, &MatrixType::component);
    const MatrixType type =
        tile != hardware.end()
            ? *tile
            : MatrixType{component, {4, 5}, kUses[turn % 3], kUniformScopes[turn / 2 % 2]};
    // The quick level has both signs of one width, and for a hardware tile that is 32 bits.
    const std::uint32_t quick_size = tile != hardware.end() ? 4 : 2U << (turn % 3);
    for (const ComponentType from : kSources) {
      cases.push_back(
          with_matrix({"splat.sign", "splat"}, type)
              .with("sources", fmt::format("from_{}", name(from)))
              .level(size_of(from) == quick_size ? Level::Quick : Level::Full)
              .purpose("An integer with its top bit set keeps its own sign, whatever the matrix's.")
              .checks({Rule::Splat, conversion_rule(from, component)})
              .runs(groups_for(type.scope), [=](Plan& plan) {
                if (is_unsigned(from) != is_unsigned(component)) plan.shader().need_sign_operands();
                plan_conversion(plan, type, from, sign_probes);
              }));
    }
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  std::vector<SampledMatrix> samples;
  for (const MatrixType& type : offer.tiles) {
    const bool is_new = samples.empty() || samples.back().type.component != type.component;
    samples.push_back({type, is_new ? Level::Quick : Level::Full});
  }
  add_values(cases, samples);
}

}  // namespace

Cases splat_cases(const Offer& offer) {
  Cases cases;
  add_values(cases, sampled_matrices(4));
  add_constants(cases);
  add_conversions(cases);
  add_signs(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
