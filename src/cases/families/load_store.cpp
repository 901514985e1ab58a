// A Wave or ThreadGroup matrix is loaded from one kind of memory and stored to another. The
// `element` family checks each half of that against scalar accesses.
#include "cases/data/matrix_types.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/transfer.h"

namespace tilecheck::cases {
namespace {

using enum MatrixLayout;

struct Layouts {
  MatrixLayout load;
  MatrixLayout store;
};

constexpr std::array kCrossings = {Layouts{RowMajor, ColMajor}, Layouts{ColMajor, RowMajor}};
constexpr std::array kLayoutPairs = {kCrossings[0], kCrossings[1], Layouts{RowMajor, RowMajor},
                                     Layouts{ColMajor, ColMajor}};

// As one axis, so that every type is loaded and stored in both layouts at both scopes.
struct Route {
  MatrixScope scope;
  Layouts layouts;
};

constexpr std::array kRoutes = {
    Route{MatrixScope::Wave, kCrossings[0]}, Route{MatrixScope::Wave, kCrossings[1]},
    Route{MatrixScope::ThreadGroup, kCrossings[0]}, Route{MatrixScope::ThreadGroup, kCrossings[1]}};

struct Variant {
  std::string_view name;
  std::string_view detail;
  Arrangement source;
  Arrangement destination;
  Values values = Values::Distinct;
  bool literal_places = false;
};

constexpr Variant kTight{"tight",
                         "at offset 0 and with the least stride",
                         {.offset = 0, .padding = 0},
                         {.offset = 0, .padding = 0}};
constexpr Variant kPadded{"padded", "with guard bytes between the lines", kPaddedSource,
                          kPaddedDestination};
constexpr Variant kSpecial{"special", "with zeros, subnormals, limits, infinities and NaNs",
                           kPaddedSource, kPaddedDestination, Values::Special};
constexpr Variant kLiteral{"literal",        "at constant offsets and strides",
                           kTight.source,    kPaddedDestination,
                           Values::Distinct, true};
constexpr Variant kFar{"far",
                       "past 64 KiB and with strides above 256 bytes",
                       {.offset = 0x10280, .padding = 272},
                       {.offset = 0x10100, .padding = 304}};
constexpr Variant kHugeStride{"huge_stride",
                              "with strides above 64 KiB",
                              {.offset = 256, .padding = 0x10010},
                              {.offset = 128, .padding = 0x10030}};
constexpr Variant kHugeOffset{
    "huge_offset", "past 16 MiB", {.offset = 0x1000180}, {.offset = 0x1000280, .padding = 48}};
constexpr Variant kTop{"top",
                       "at the top of group-shared memory",
                       {.offset = 0x3080, .padding = 16},
                       {.offset = 0x2100, .padding = 48}};

Transfer transfer(const MatrixType& type, Memory from, Memory to, Layouts layouts) {
  return {type, from, to, {.layout = layouts.load}, {.layout = layouts.store}};
}

Transfer varied(const Transfer& base, const Variant& variant) {
  Transfer test{base.type, base.from, base.to, variant.source, variant.destination, variant.values};
  test.literal_places = variant.literal_places;
  test.source.layout = base.source.layout;
  test.destination.layout = base.destination.layout;
  return test;
}

void add(Cases& cases, const Transfer& base, const Variant& variant, Level level) {
  Transfer test = varied(base, variant);
  if (level == Level::Quick) test.type = for_quick_level(test.type);
  if (!is_possible(test)) return;
  CaseBuilder builder("load_store", "load_store");
  builder.with("source", test.from).with("destination", test.to);
  builder = with_matrix(builder, test.type);
  builder.with("load_layout", test.source.layout).with("store_layout", test.destination.layout);
  builder.variant("variant", variant.name).level(level);
  builder.purpose(fmt::format("A matrix is loaded and stored, {}.", variant.detail));
  cases.push_back(transfer_case(builder, test));
}

void add_variants(Cases& cases, const Transfer& base, Level level) {
  const Level others = is_large(base.type.shape) ? Level::Full : level;
  add(cases, base, kPadded, level);
  add(cases, base, kTight, others);
  add(cases, base, kSpecial, others);
  if (!is_shared(base.from) && !is_shared(base.to)) add(cases, base, kFar, others);
}

void add_buffers(Cases& cases) {
  constexpr std::array kSources = {Memory::Buffer, Memory::RwBuffer};
  for (const auto& [component, extent, route, use, from] :
       pairwise(kComponentTypes, kExtents, kRoutes, kUses, kSources)) {
    const MatrixType type = matrix_type(component, use, route.scope, extent);
    add_variants(cases, transfer(type, from, Memory::RwBuffer, route.layouts), Level::Quick);
  }
  for (const MatrixType& type : hardware_matrices()) {
    for (std::size_t i = 0; i < kLayoutPairs.size(); ++i) {
      add_variants(cases, transfer(type, kSources[i % 2], Memory::RwBuffer, kLayoutPairs[i]),
                   i < kCrossings.size() ? Level::Quick : Level::Full);
    }
  }
  std::size_t turn = 0;
  for (const SampledMatrix& sample : sampled_matrices(0)) {
    for (const Layouts layouts : kCrossings) {
      const Memory from = kSources[turn++ % 3 % 2];
      add_variants(cases, transfer(sample.type, from, Memory::RwBuffer, layouts), Level::Full);
    }
  }
}

// These are costly, so they take few matrices.
void add_huge(Cases& cases) {
  using enum ComponentType;
  for (const auto& [scope, layouts] : kRoutes) {
    const bool wave = scope == MatrixScope::Wave;
    const bool by_rows = layouts.load == RowMajor;
    const MatrixType tile{F16, {16, 16}, wave ? MatrixUse::A : MatrixUse::B, scope};
    const Transfer base =
        transfer(tile, by_rows ? Memory::Buffer : Memory::RwBuffer, Memory::RwBuffer, layouts);
    add(cases, base, kHugeStride, wave == by_rows ? Level::Quick : Level::Full);
    add(cases, base, kHugeOffset, wave && by_rows ? Level::Quick : Level::Full);
    if (wave) continue;
    for (const MatrixType type : {MatrixType{I8, {128, 1024}, MatrixUse::A, scope},
                                  MatrixType{F16, {1024, 128}, MatrixUse::B, scope}}) {
      add(cases, transfer(type, Memory::Buffer, Memory::RwBuffer, layouts), kPadded, Level::Full);
    }
  }
}

void add_every_route(Cases& cases) {
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    const Memory array = shared_memory_for(component);
    for (const auto& [scope, layouts] : kRoutes) {
      const MatrixType type{component, kTellingShape, kUses[turn++ % 3], scope};
      add(cases, transfer(type, Memory::Buffer, Memory::RwBuffer, layouts), kSpecial, Level::Quick);
      add(cases, transfer(type, array, array, layouts), kSpecial, Level::Quick);
    }
  }
}

void add_literals(Cases& cases) {
  std::size_t turn = 0;
  for (const MatrixType& type : hardware_matrices()) {
    const Memory array = shared_memory_for(type.component);
    for (const Layouts layouts : kLayoutPairs) {
      // Each matrix takes another of its eight combinations to the quick level.
      for (const auto& [from, to] : {std::pair{Memory::Buffer, Memory::RwBuffer}, {array, array}}) {
        add(cases, transfer(type, from, to, layouts), kLiteral,
            turn++ % 9 == 0 ? Level::Quick : Level::Full);
      }
    }
  }
}

// With a buffer on the other side, so that a failure points at the load or at the store.
std::array<Transfer, 2> one_way(const MatrixType& type, Memory array, Layouts layouts) {
  return {transfer(type, array, Memory::RwBuffer, layouts),
          transfer(type, Memory::Buffer, array, layouts)};
}

void add_arrays(Cases& cases) {
  const auto both_ways = [](ComponentType component, Memory array, Extent extent, Route route,
                            MatrixUse use) {
    return transfer(matrix_type(component, use, route.scope, extent), array, array, route.layouts);
  };
  const auto allowed = [&](const auto&... row) { return is_possible(both_ways(row...)); };
  constexpr std::array kSmallExtents = {Extent::Smallest, Extent::Odd, Extent::Square,
                                        Extent::Oblong};
  for (const auto& row :
       pairwise_where(allowed, kComponentTypes, kSharedMemories, kSmallExtents, kRoutes, kUses)) {
    add_variants(cases, std::apply(both_ways, row), Level::Quick);
  }

  std::size_t turn = 0;
  const auto add_one_way = [&](const MatrixType& type, Level level) {
    ++turn;
    // The last two hold every type.
    const Memory array = kSharedMemories[is_native(type.component) ? turn % 4 : 2 + turn % 2];
    for (const Transfer& test : one_way(type, array, kLayoutPairs[turn % 3])) {
      add_variants(cases, test, level);
    }
  };
  for (const MatrixType& type : hardware_matrices()) add_one_way(type, Level::Quick);
  for (const SampledMatrix& sample : sampled_matrices(0)) add_one_way(sample.type, Level::Full);
}

// An element may be narrower than the array's integers, or lie across several.
void add_integer_arrays(Cases& cases) {
  const auto add_each_way = [&](const MatrixType& type, Memory array, std::size_t turn) {
    if (integers_of(array) == type.component) return;
    const auto tests = one_way(type, array, kCrossings[turn / 2 % 2]);
    for (std::size_t way = 0; way < tests.size(); ++way) {
      add(cases, tests[way], kPadded, way == turn % 2 ? Level::Quick : Level::Full);
      add(cases, tests[way], kTight, Level::Full);
      add(cases, tests[way], kSpecial, Level::Full);
    }
  };
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    for (const Memory array : kIntegerArrays) {
      ++turn;
      add_each_way({component, kTellingShape, kUses[turn % 3], kUniformScopes[turn / 4 % 2]}, array,
                   turn);
    }
  }
  for (const MatrixType& type : hardware_matrices()) {
    for (const Memory array : {Memory::GroupSharedU16, Memory::GroupSharedU64}) {
      add_each_way(type, array, ++turn);
    }
    ++turn;
  }
}

// 16 KiB of elements, which end in the last KiB that a shader may use.
void add_large_arrays(Cases& cases) {
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    ++turn;
    const Shape lines{128, 128 / size_of(component)};
    const bool by_rows = turn % 4 < 2;
    const MatrixType type{component, by_rows ? lines : lines.transposed(), kUses[turn % 3],
                          kUniformScopes[turn / 4 % 2]};
    const auto tests = one_way(type, shared_memory_for(component), kLayoutPairs[by_rows ? 2 : 3]);
    add(cases, tests[turn % 2], kTop, Level::Quick);
    for (const Transfer& test : tests) add(cases, test, kTop, Level::Full);
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  const auto memories = joined(joined(std::array{Memory::RwBuffer}, kSharedMemories),
                               std::array{Memory::GroupSharedU16, Memory::GroupSharedU64});
  constexpr std::array kVariants = {&kPadded, &kTight, &kSpecial, &kLiteral};
  constexpr std::array kWays = {0U, 1U};
  const auto allowed = [&](ComponentType component, MatrixUse use, MatrixScope scope, Memory memory,
                           const auto&...) {
    return offer.tile(component, use, scope) && can_hold(memory, component) &&
           integers_of(memory) != component;
  };
  for (const auto& [component, use, scope, memory, layouts, variant, way] :
       pairwise_where(allowed, offer.components, kUses, kUniformScopes, memories, kCrossings,
                      kVariants, kWays)) {
    const auto tests = one_way(*offer.tile(component, use, scope), memory, layouts);
    add(cases, tests.at(way), *variant, Level::Quick);
    for (const Transfer& test : tests) add_variants(cases, test, Level::Full);
  }
}

}  // namespace

Cases load_store_cases(const Offer& offer) {
  Cases cases;
  add_buffers(cases);
  add_every_route(cases);
  add_huge(cases);
  add_literals(cases);
  add_arrays(cases);
  add_integer_arrays(cases);
  add_large_arrays(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
