// Threads multiply a matrix by vectors of their own, with results that are exact.
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/products.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixLayout;

constexpr auto kTier1Types = std::to_array<VectorTypes>({{F16, F16, F16},
                                                         {I8, I8, I32},
                                                         {U8, U8, I32},
                                                         {F32, I8, I32},
                                                         {F16, E4M3FN, F16},
                                                         {F16, E5M2, F16}});
constexpr auto kOtherHardwareTypes = std::to_array<VectorTypes>({{I8, U8, I32},
                                                                 {U8, I8, I32},
                                                                 {U8, U8, U32},
                                                                 {F32, U8, I32},
                                                                 {E4M3FN, E4M3FN, F16},
                                                                 {E5M2, E5M2, F16},
                                                                 {F16, F16, F32},
                                                                 {F32, F32, F32}});
constexpr std::uint32_t kEveryStyle = kStyles.size();
constexpr std::array kResults = {I16, U16, I32, U32, I64, U64, F16, F32, F64};
constexpr std::array kLayouts = {RowMajor,
                                 ColMajor,
                                 MulOptimal,
                                 MulOptimalTranspose,
                                 OuterProductOptimal,
                                 OuterProductOptimalTranspose};

constexpr auto kSmallShapes =
    std::to_array<Shape>({{1, 4}, {4, 8}, {8, 4}, {3, 5}, {7, 6}, {5, 7}, {17, 33}});
constexpr auto kLargeShapes =
    std::to_array<Shape>({{16, 16}, {32, 64}, {128, 12}, {3, 128}, {65, 127}, {128, 128}});

// With the bias in the result's type.
constexpr std::array<std::optional<BiasForm>, 3> kBiasForms = {std::nullopt, BiasForm::Vector,
                                                               BiasForm::Memory};

std::optional<Bias> bias_of(const VectorTypes& types, std::optional<BiasForm> form) {
  return form ? std::optional(Bias{types.result, *form}) : std::nullopt;
}

// Without a bias, dx::linalg takes only packed vectors that fill their last word.
bool can_be_written(ComponentType input, Shape shape, std::optional<BiasForm> form) {
  return form || shape.columns % elements_per_scalar(input) == 0;
}

// An optimal layout holds one matrix, so there each style is a case. They share their shader.
void add(Cases& cases, VectorProduct product, Level level, std::uint32_t styles) {
  const bool apart = is_optimal(product.layout);
  product.samples = apart ? 1 : styles;
  CaseBuilder builder = builder_of("matvec", product).level(level);
  builder.purpose("Each thread multiplies its group's matrix by a vector of its own, exactly.");
  for (std::uint32_t i = 0; i < (apart ? styles : 1); ++i) {
    const Style first = kStyles.at(i);
    CaseBuilder each = builder;
    if (apart) each.variant("data", first);
    cases.push_back(each.runs(threads(product.threads), [=](Plan& plan) {
      plan_product(plan, product, exact_samples(first));
    }));
  }
}

void add(Cases& cases, const VectorProduct& product, Level level = Level::Quick) {
  const bool small = product.shape.elements() * product.threads <= 1U << 13;
  if (!is_optimal(product.layout)) return add(cases, product, level, small ? kEveryStyle : 2);
  add(cases, product, level, 1);
  if (level == Level::Quick) add(cases, product, Level::Full, 4);
}

void add_hardware_types(Cases& cases) {
  for (const VectorTypes& types : kTier1Types) {
    for (const auto form : kBiasForms) {
      // MulOptimal is the one layout that an emulating device must take.
      add(cases, {types, {16, 32}, MulOptimal, bias_of(types, form), 16}, Level::Quick,
          kEveryStyle);
      add(cases, {types, {12, 8}, RowMajor, bias_of(types, form), 5});
    }
    // The largest wave is full, and a second one has begun.
    add(cases, {types, {8, 16}, MulOptimal, bias_of(types, BiasForm::Vector), 136});
    add(cases, {types, {128, 128}, MulOptimal, bias_of(types, BiasForm::Memory), 3});
  }
  add(cases, {kTier1Types[0], {4, 8}, MulOptimal, std::nullopt, kMaxGroupSize});

  const auto types = joined(kTier1Types, kOtherHardwareTypes);
  const auto shapes = joined(kSmallShapes, kLargeShapes);
  const auto legal = [](const VectorTypes& each, Shape shape, MatrixLayout, auto form, auto...) {
    return can_be_written(each.input, shape, form);
  };
  for (const auto& [each, shape, layout, form, count] : pairwise_where(
           legal, types, shapes, kLayouts, kBiasForms, std::to_array<std::uint32_t>({1, 6, 35}))) {
    add(cases, {each, shape, layout, bias_of(each, form), count});
  }
  for (const MatrixLayout each_layout : kLayouts) {
    for (const auto& [each, shape, layout, form] :
         pairwise_where(legal, types, shapes, std::array{each_layout}, kBiasForms)) {
      add(cases, {each, shape, layout, bias_of(each, form), 9}, Level::Full);
    }
  }
}

void add_all_types(Cases& cases) {
  const auto legal = [](ComponentType input, ComponentType matrix, ComponentType result,
                        Shape shape, MatrixLayout, auto form) {
    const bool narrows =
        (input == F16 || input == F32) && (matrix == I8 || matrix == U8) && size_of(result) == 4;
    return (narrows || is_float(input) == is_float(matrix)) &&
           is_float(matrix) == is_float(result) && can_be_written(input, shape, form);
  };
  for (const Level level : {Level::Quick, Level::Full}) {
    const auto shapes = level == Level::Quick
                            ? std::vector(kSmallShapes.begin(), kSmallShapes.end())
                            : std::vector(kLargeShapes.begin(), kLargeShapes.end());
    for (const auto& [input, matrix, result, shape, layout, form] : pairwise_where(
             legal, kComponentTypes, kComponentTypes, kResults, shapes, kLayouts, kBiasForms)) {
      const VectorTypes types{input, matrix, result};
      add(cases, {types, shape, layout, bias_of(types, form), 5}, level);
    }
  }
}

// The bias is converted to the result's type, so every type is a legal one.
void add_biases(Cases& cases) {
  constexpr auto kTypes = std::to_array<VectorTypes>(
      {{F16, F16, F16}, {I8, I8, I32}, {F32, F32, F32}, {U8, U8, U32}, {F64, F64, F64}});
  for (const VectorTypes& types : kTypes) {
    for (const ComponentType type : kComponentTypes) {
      add(cases, {types, {7, 8}, RowMajor, Bias{type, BiasForm::Memory}, 5});
      if (is_native(type)) add(cases, {types, {10, 4}, RowMajor, Bias{type, BiasForm::Vector}, 5});
    }
  }
}

void add_converted_inputs(Cases& cases) {
  constexpr auto kConversions = std::to_array<std::pair<ComponentType, VectorTypes>>({
      {F32, {I8, I8, I32}},
      {F16, {I8, I8, I32}},
      {I32, {I8, I8, I32}},
      {F32, {U8, U8, I32}},
      {I32, {U8, U8, I32}},
      {U32, {U8, U8, I32}},
      {F16, {E4M3FN, E4M3FN, F16}},
      {F32, {E5M2, E5M2, F16}},
      {F32, {F16, F16, F16}},
      {F32, {BFloat16, BFloat16, F32}},
  });
  for (const auto& [from, types] : kConversions) {
    add(cases, {types, {8, 16}, MulOptimal, std::nullopt, 16, 1, from}, Level::Quick, 5);
    add(cases, {types, {6, 7}, RowMajor, bias_of(types, BiasForm::Vector), 5, 1, from});
  }
}

// Every M and K up to 128. The step is odd, so M takes each value once.
void add_every_size(Cases& cases) {
  for (std::uint32_t i = 0; i < 128; ++i) {
    const Shape shape{1 + (53 * i + 20) % 128, std::max(1 + i, min_k(MatrixScope::Thread))};
    for (std::uint32_t turn = 0; turn < 4; ++turn) {
      const VectorTypes& types = kTier1Types[(i + i / 4 + turn) % 4];
      add(cases, {types, shape, kLayouts[i % 3], bias_of(types, kBiasForms[1 + i / 3 % 2]), 2},
          turn == 0 ? Level::Quick : Level::Full, 1);
    }
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  const auto legal = [](const caps::VectorMatrixQuery& types, Shape shape, MatrixLayout,
                        auto form) { return can_be_written(types.vector, shape, form); };
  constexpr std::array kShapes = {Shape{8, 4}, Shape{7, 6}, Shape{17, 33}};
  constexpr std::array kOwnLayouts = {RowMajor, ColMajor, MulOptimal};
  for (const auto& [query, shape, layout, form] :
       pairwise_where(legal, offer.vectors, kShapes, kOwnLayouts, kBiasForms)) {
    const VectorTypes types{query.vector, query.matrix, query.result};
    add(cases, {types, shape, layout, bias_of(types, form), 5});
  }
}

}  // namespace

Cases matvec_cases(const Offer& offer) {
  Cases cases;
  add_hardware_types(cases);
  add_all_types(cases);
  add_biases(cases);
  add_converted_inputs(cases);
  add_every_size(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
