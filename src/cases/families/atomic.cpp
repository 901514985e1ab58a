// InterlockedAccumulate of matrices, vectors and outer products, from one contender to thousands.
#include "cases/data/matrix_types.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"
#include "cases/shaders/contention.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixScope;

struct Variant {
  std::string_view name;
  std::string_view purpose;
  std::uint32_t contenders;
  Spread spread = Spread::Same;
  Amounts amounts = Amounts::Ordinary;
};

// F8_E5M2 can count 6 contenders, the other 8-bit integers 126, and F16 2046.
constexpr Variant kSingle{"single", "The control: there is no contention.", 1};
constexpr Variant kFew{"few", "Six contenders add to the same elements.", 6};
constexpr Variant kMany{"many", "Ninety contenders add to the same elements.", 90};
constexpr Variant kThousands{"thousands", "2040 contenders add to the same elements.", 2040};
constexpr Variant kOverlapping{"overlapping", "Six contenders add to places that overlap.", 6,
                               Spread::Overlapping};
constexpr Variant kNeighbouring{"neighbouring", "Six contenders add to places that adjoin.", 6,
                                Spread::Neighbouring};
constexpr Variant kCrowded{"many_overlapping", "Ninety contenders add to places that overlap.", 90,
                           Spread::Overlapping};
constexpr Variant kSubnormal{"subnormal", "Six contenders add subnormal amounts.", 6, Spread::Same,
                             Amounts::Subnormal};
constexpr Variant kNonFinite{"non_finite", "Six contenders add zeros, infinities and NaNs.", 6,
                             Spread::Same, Amounts::NonFinite};
constexpr Variant kTop{"top", "Six contenders add to elements past 16 KiB of an array.", 6};
constexpr Variant kFar{"far", "Six contenders add to elements past 64 KiB.", 6};

CaseBuilder builder_of(const Contention& test) {
  const auto [component, shape, use, scope] = test.type;
  if (test.addend == Addend::Vector) {
    CaseBuilder builder("atomic.vector", "interlocked_accumulate");
    builder.note("destination", "vector").with("type", component).note("scope", scope);
    return builder.with("length", std::to_string(shape.columns));
  }
  const bool outer = test.addend == Addend::OuterProduct;
  CaseBuilder builder("atomic", "interlocked_accumulate");
  if (outer) {
    builder.with("destination", "outer_product");
  } else {
    builder.with("destination", is_shared(test.destination) ? name(test.destination) : "buffer");
  }
  builder.with("type", component);
  if (test.source) builder.with("source", fmt::format("from_{}", name(*test.source)));
  if (outer) return builder.note("scope", scope).with("shape", shape);
  return builder.with("scope", scope).with("shape", shape).with("layout", test.layout);
}

void add(Cases& cases, Contention test, const Variant& variant, Level level) {
  if (level == Level::Quick) test.type = for_quick_level(test.type);
  test.contenders = variant.contenders;
  test.spread = variant.spread;
  test.amounts = variant.amounts;
  if (!is_possible(test)) return;
  CaseBuilder builder = builder_of(test);
  if (test.largest_group) builder.with("group", GroupForm::Largest);
  builder.variant("variant", variant.name).purpose(std::string(variant.purpose)).level(level);
  cases.push_back(contention_case(builder, test));
}

void add_variants(Cases& cases, Contention test, Level level) {
  const std::uint32_t elements = test.type.shape.elements();
  add(cases, test, kFew, level);
  if (is_large(test.type.shape)) return add(cases, test, kOverlapping, Level::Full);
  for (const Variant& variant : {kSingle, kOverlapping, kNeighbouring, kSubnormal, kNonFinite}) {
    add(cases, test, variant, level);
  }

  add(cases, test, kMany, elements <= 256 ? level : Level::Full);
  add(cases, test, kCrowded, Level::Full);
  if (elements <= 256) add(cases, test, kThousands, elements <= 16 ? level : Level::Full);
  if (is_shared(test.destination)) {
    // It needs a shader of its own, so the quick level has it for one type of each size.
    const ComponentType type = test.type.component;
    const bool stands_for_size = type == U8 || type == I16 || type == F32 || type == U64;
    test.offset += 0x4000;
    add(cases, test, kTop,
        stands_for_size && !test.source && test.layout == MatrixLayout::RowMajor ? level
                                                                                 : Level::Full);
  } else {
    test.offset += 0x10000;
    add(cases, test, kFar, level);
  }
}

// The largest numbers of contenders, at the quick level too.
void add_crowds(Cases& cases, Contention test) {
  add_variants(cases, test, Level::Quick);
  add(cases, test, kThousands, Level::Quick);
  add(cases, test, kCrowded, Level::Quick);
  test.largest_group = true;
  add(cases, test, kThousands, test.type.component == F32 ? Level::Quick : Level::Full);
}

Contention matrices(const MatrixType& type, Memory destination, MatrixLayout layout) {
  return {Addend::Matrix, type, destination, layout};
}

MatrixType accumulator(ComponentType component, Shape shape, MatrixScope scope) {
  return {component, shape, MatrixUse::Accumulator, scope};
}

void add_matrices(Cases& cases) {
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    ++turn;
    // A packed array takes only the types that are not native.
    const std::size_t arrays = is_native(component) ? 0 : 2;
    for (std::size_t i = 0; i < 4; ++i) {
      const MatrixScope scope = kUniformScopes[i % 2];
      const Memory destination =
          i < 2 ? Memory::RwBuffer : kSharedMemories[arrays + (turn / 2 + i) % 2];
      // Group-shared memory has no room for the largest, and the layouts alternate with the scope.
      const Extent quick = kExtents[(turn + i) % (i < 2 ? 5 : 4)];
      for (const MatrixLayout layout : kPlainLayouts) {
        add(cases, matrices(accumulator(component, kTellingShape, scope), destination, layout),
            kFew, Level::Quick);
      }
      for (const Extent extent : kExtents) {
        for (const MatrixLayout layout : kPlainLayouts) {
          Contention test = matrices(matrix_type(component, MatrixUse::Accumulator, scope, extent),
                                     destination, layout);
          if (!is_possible(test)) test.type.shape = {12, 20};
          const bool picked = extent == quick && layout == kPlainLayouts[(turn + i) % 2];
          add_variants(cases, test, picked ? Level::Quick : Level::Full);
        }
      }
    }
  }
}

void add_hardware_matrices(Cases& cases) {
  using enum MatrixLayout;
  for (const Memory destination : {Memory::RwBuffer, Memory::GroupShared}) {
    add_crowds(cases, matrices(accumulator(F32, {16, 16}, Wave), destination, RowMajor));
    for (const Contention& test :
         {matrices(accumulator(F16, {16, 16}, Wave), destination, RowMajor),
          matrices(accumulator(I32, {16, 16}, Wave), destination, ColMajor),
          matrices(accumulator(F32, {8, 8}, Wave), destination, RowMajor),
          matrices(accumulator(F32, {16, 8}, Wave), destination, ColMajor),
          matrices(accumulator(F32, {32, 16}, ThreadGroup), destination, RowMajor)}) {
      add_variants(cases, test, Level::Quick);
    }
  }
  add_variants(cases,
               matrices(accumulator(F32, {16, 16}, Wave), Memory::GroupSharedVectors, ColMajor),
               Level::Quick);
}

// Lines that end inside a word, at a stride that makes one place's ends meet another's elements.
void add_ragged_matrices(Cases& cases) {
  for (const ComponentType component : {F16, I16, I8}) {
    const Shape shape{9, size_of(component) == 1 ? 27U : 13U};
    for (const Memory destination : {Memory::RwBuffer, shared_memory_for(component)}) {
      add(cases, matrices(accumulator(component, shape, Wave), destination, MatrixLayout::RowMajor),
          kOverlapping, Level::Quick);
    }
  }
}

// Only Dialect::Main has a conversion that the sources agree on: into a packed array, whose type
// the call names. A compiler of any other dialect is not given these cases.
void add_conversions(Cases& cases) {
  std::size_t turn = 0;
  for (const ComponentType target : {I8, U8, E4M3FN, E5M2, BFloat16}) {
    for (const ComponentType source : {F32, F16, is_float(target) ? F64 : I32}) {
      ++turn;
      Contention test = matrices(accumulator(target, {16, 16}, Wave), kSharedMemories[2 + turn % 2],
                                 kPlainLayouts[turn / 2 % 2]);
      test.source = source;
      add_variants(cases, test, source == F32 || target == I8 ? Level::Quick : Level::Full);
    }
  }
}

void add_vectors(Cases& cases) {
  const auto vectors = [](ComponentType component, std::uint32_t length) {
    // An odd multiple of 64 bytes, where a matrix may not start.
    return Contention{.addend = Addend::Vector,
                      .type = accumulator(component, {1, length}, Thread),
                      .offset = 192};
  };
  constexpr auto kLengths = std::to_array<std::uint32_t>({1, 3, 4, 7, 16, 33, 64, 129, 1024});
  std::size_t turn = 0;
  for (const ComponentType component : kComponentTypes) {
    if (!is_native(component)) continue;
    for (std::size_t i = 0; i < kLengths.size(); ++i) {
      const bool picked = (i + turn) % kLengths.size() % 4 == 1;
      add_variants(cases, vectors(component, kLengths[i]), picked ? Level::Quick : Level::Full);
    }
    ++turn;
  }
  add_crowds(cases, vectors(F16, 37));
  add_crowds(cases, vectors(F32, 24));
}

void add_outer_products(Cases& cases) {
  const auto outer = [](ComponentType input, ComponentType result, Shape shape) {
    return Contention{.addend = Addend::OuterProduct,
                      .type = accumulator(result, shape, Thread),
                      .layout = MatrixLayout::OuterProductOptimal,
                      .source = input};
  };
  add_crowds(cases, outer(F16, F16, {8, 16}));
  add_crowds(cases, outer(F16, F32, {16, 8}));
  for (const ComponentType type : {F32, F64, I16, U16, I32, U32, I64, U64}) {
    const bool common = type == F32 || type == I32 || type == U64;
    add_variants(cases, outer(type, type, {5, 7}), common ? Level::Quick : Level::Full);
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  std::size_t turn = 0;
  for (const MatrixType& type : offer.tiles) {
    if (type.use != MatrixUse::Accumulator) continue;
    for (const Memory destination : {Memory::RwBuffer, shared_memory_for(type.component)}) {
      const Contention test = matrices(type, destination, kPlainLayouts[turn++ % 3 % 2]);
      add(cases, test, kFew, Level::Quick);
      add(cases, test, kOverlapping, Level::Quick);
      add_variants(cases, test, Level::Full);
    }
  }
}

}  // namespace

Cases atomic_cases(const Offer& offer) {
  Cases cases;
  add_hardware_matrices(cases);
  add_matrices(cases);
  add_ragged_matrices(cases);
  add_conversions(cases);
  add_vectors(cases);
  add_outer_products(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
