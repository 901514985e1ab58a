// Multiply and MultiplyAccumulate, on operands whose product is exact.
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"
#include "cases/shaders/products.h"

#include <algorithm>
#include <bit>

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixLayout;
using enum MatrixScope;
using caps::ProductTypes;

constexpr std::array kAccumulates = {false, true};

// Tier 1's, and those that Vulkan drivers have.
constexpr auto kCommonTypes = std::to_array<ProductTypes>(
    {{F16, F16, F32}, {I8, I8, I32}, {F16, F16, F16}, {U8, U8, I32}, {U8, U8, U32}});
constexpr auto kOtherHardwareTypes = std::to_array<ProductTypes>({{I8, U8, I32},
                                                                  {U8, I8, I32},
                                                                  {BFloat16, BFloat16, F32},
                                                                  {E4M3FN, E4M3FN, F32},
                                                                  {E5M2, E5M2, F16},
                                                                  {E4M3FN, E5M2, F32},
                                                                  {F32, F32, F32},
                                                                  {I32, I32, I32}});

constexpr auto kTiles = std::to_array<ProductShape>({{8, 8, 8}, {16, 16, 16}, {16, 32, 16}});
constexpr auto kOtherTiles =
    std::to_array<ProductShape>({{16, 16, 8}, {8, 32, 16}, {4, 16, 8}, {32, 32, 16}, {16, 32, 32}});
constexpr auto kOddShapes =
    std::to_array<ProductShape>({{1, 4, 1}, {4, 4, 4}, {3, 5, 7}, {9, 17, 2}, {2, 128, 3}});
constexpr auto kLargeShapes = std::to_array<ProductShape>(
    {{128, 128, 128}, {128, 32, 16}, {16, 32, 128}, {16, 128, 16}, {48, 96, 80}, {127, 127, 65}});

constexpr auto kLayouts = std::to_array<ProductLayouts>({{RowMajor, RowMajor, RowMajor},
                                                         {RowMajor, ColMajor, ColMajor},
                                                         {ColMajor, RowMajor, ColMajor},
                                                         {ColMajor, ColMajor, RowMajor}});

Case running(CaseBuilder builder, MatrixProduct product, GroupSizes groups) {
  // A large product has time for fewer styles.
  const auto [m, k, n] = product.shape;
  const std::uint32_t terms = m * k * n;
  if (terms > 1U << 14) product.samples = std::min(product.samples, terms > 1U << 18 ? 2U : 4U);
  builder.purpose(fmt::format("{} {}s each {} a product that is exact in any order of summation.",
                              product.samples, name(product.scope),
                              product.accumulates ? "accumulate" : "compute"));
  return builder.runs(std::move(groups),
                      [=](Plan& plan) { plan_product(plan, product, exact_samples()); });
}

Case multiply(const MatrixProduct& product, Level level = Level::Quick) {
  CaseBuilder builder = builder_of("multiply", product).level(level);
  if (product.stores_operands) builder.with("operands", "kept");
  return running(builder, product, instance_groups(product.scope));
}

void add_tiles(Cases& cases) {
  for (const MatrixScope scope : kUniformScopes) {
    for (const ProductTypes& types : kCommonTypes) {
      for (const ProductShape shape : kTiles) {
        // Hardware takes 32 bytes of K at a step. lavapipe is slow to compile all but its own tile.
        const bool quick = scope == ThreadGroup || shape.k == 8 || shape.k * size_of(types.a) == 32;
        for (const bool adds : kAccumulates) {
          cases.push_back(
              multiply({scope, types, shape, adds}, quick ? Level::Quick : Level::Full));
        }
      }
    }
    for (const bool adds : kAccumulates) {
      cases.push_back(multiply({scope, {F16, F16, F32}, {16, 16, 16}, adds, {}, 8, true}));
    }
  }
  const auto types = joined(kCommonTypes, kOtherHardwareTypes);
  for (const auto& [each, shape, scope, adds, layouts] :
       pairwise(types, joined(kOtherTiles, kOddShapes), kUniformScopes, kAccumulates, kLayouts)) {
    cases.push_back(multiply({scope, each, shape, adds, layouts}));
  }
  const auto shapes = joined(joined(kTiles, kOtherTiles), joined(kOddShapes, kLargeShapes));
  for (const MatrixScope scope : kUniformScopes) {
    for (const auto& [each, shape, adds, layouts] :
         pairwise(types, shapes, kAccumulates, kLayouts)) {
      cases.push_back(multiply({scope, each, shape, adds, layouts}, Level::Full));
    }
  }
}

void add_all_types(Cases& cases) {
  const auto of_one_kind = [](ComponentType a, ComponentType b, ComponentType sum, const auto&...) {
    return is_float(a) == is_float(sum) && is_float(b) == is_float(sum);
  };
  for (const auto& [a, b, sum, shape, scope, adds, layouts] :
       pairwise_where(of_one_kind, kComponentTypes, kComponentTypes, kComponentTypes, kOddShapes,
                      kUniformScopes, kAccumulates, kLayouts)) {
    cases.push_back(multiply({scope, {a, b, sum}, shape, adds, layouts}));
  }
  for (const auto& [a, b, sum, shape, scope, adds, layouts] :
       pairwise_where(of_one_kind, kComponentTypes, kComponentTypes, kComponentTypes,
                      joined(kTiles, kLargeShapes), kUniformScopes, kAccumulates, kLayouts)) {
    cases.push_back(multiply({scope, {a, b, sum}, shape, adds, layouts}, Level::Full));
  }
}

// Every M, K and N up to 128. The steps are odd, so each dimension takes each value once.
void add_every_size(Cases& cases) {
  for (std::uint32_t i = 0; i < 128; ++i) {
    const ProductShape shape{1 + (37 * i + 11) % 128, 1 + i, 1 + (91 * i + 61) % 128};
    for (std::uint32_t turn = 0; turn < 2; ++turn) {
      const MatrixScope scope = shape.k < min_k(Wave) || i % 3 == 0 ? ThreadGroup : Wave;
      // Each size meets one of a float and an integer type at the quick level.
      const ProductTypes& types = kCommonTypes[(i + i / 8 + turn) % 2];
      cases.push_back(multiply({scope, types, shape, i % 5 != 0, kLayouts[i / 2 % 4], 2},
                               turn == 0 ? Level::Quick : Level::Full));
    }
  }
}

void add_limits(Cases& cases) {
  for (const ProductTypes& types : {kCommonTypes[0], kCommonTypes[1]}) {
    cases.push_back(multiply({ThreadGroup, types, {128, 128, 128}}));
    for (const ProductShape shape : {ProductShape{1, 1, 1},
                                     {5, 1, 3},
                                     {16, 256, 16},
                                     {3, 1023, 5},
                                     {16, 1024, 16},
                                     {32, 32, 32},
                                     {64, 32, 96}}) {
      cases.push_back(multiply({ThreadGroup, types, shape}));
    }
    cases.push_back(multiply({Wave, types, {4, 128, 12}}));
    cases.push_back(multiply({ThreadGroup, types, {128, 1024, 128}}, Level::Full));
  }
  cases.push_back(multiply({Wave, {BFloat16, BFloat16, F32}, {16, 128, 16}}));
  cases.push_back(multiply({Wave, {BFloat16, BFloat16, F32}, {64, 32, 48}, false}));
  cases.push_back(multiply({Wave, {F32, F32, F32}, {128, 128, 128}}));
  cases.push_back(multiply({Wave, {U8, I8, I32}, {128, 128, 128}, false}));
}

// Other cases take the first group size that the device allows.
void add_group_sizes(Cases& cases) {
  for (const ProductTypes& types : {kCommonTypes[0], kCommonTypes[1]}) {
    for (const std::uint32_t size : {1, 32, 96, 100, 128, 256, 1024}) {
      const MatrixProduct product{ThreadGroup, types, {32, 32, 32}};
      const CaseBuilder builder =
          builder_of("multiply", product).with("threads", fmt::format("t{}", size));
      cases.push_back(running(builder, product, threads(size)));
    }
  }
  for (const std::uint32_t count : {1, 3, 8}) {
    const MatrixProduct product{Wave, kCommonTypes[0], {16, 16, 16}};
    const CaseBuilder builder =
        builder_of("multiply", product).with("waves", fmt::format("w{}", count));
    cases.push_back(running(builder, product, waves(count)));
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  std::size_t turn = 0;
  for (const auto& [scope, types, shape] : offer.products) {
    ++turn;
    for (std::size_t i = 0; i < kLayouts.size(); ++i) {
      for (const bool adds : kAccumulates) {
        const bool quick = i == 1 + turn % 3 && adds == (turn % 2 == 0);
        cases.push_back(
            multiply({scope, types, shape, adds, kLayouts[i]}, quick ? Level::Quick : Level::Full));
      }
    }
  }
  // An answer may be wrong at one group size alone.
  for (const MatrixScope scope : kUniformScopes) {
    const auto first = std::ranges::find(offer.products, scope, &Offer::Product::scope);
    if (first == offer.products.end()) continue;
    const MatrixProduct product{scope, first->types, first->shape};
    for (std::uint32_t size = 32; size <= kMaxGroupSize; size += 32) {
      CaseBuilder builder =
          builder_of("multiply", product).with("threads", fmt::format("t{}", size));
      builder.level(size == 96 || std::has_single_bit(size) ? Level::Quick : Level::Full);
      cases.push_back(running(builder, product, [size](std::uint32_t wave_size) {
        return size % wave_size == 0 ? std::vector{size} : std::vector<std::uint32_t>();
      }));
    }
  }
}

}  // namespace

Cases multiply_cases(const Offer& offer) {
  Cases cases;
  add_tiles(cases);
  add_all_types(cases);
  add_limits(cases);
  add_group_sizes(cases);
  add_every_size(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
