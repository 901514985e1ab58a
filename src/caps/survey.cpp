#include "caps/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "caps/rules.h"
#include "support/ids.h"

namespace tilecheck::caps {
namespace {

using enum MatrixScope;

constexpr std::array<Shape, 6> kShapes = {{{4, 8}, {5, 7}, {8, 8}, {16, 16}, {32, 32}, {128, 128}}};
// Tier 1 makes the first legal for most types, and the second is a multiple of most tiles.
constexpr std::array<ProductShape, 2> kProductShapes = {{{16, 16, 16}, {128, 128, 128}}};

Query product_query(const ProductTypes& types, ProductShape shape, MatrixScope scope,
                    std::uint32_t wave_size) {
  if (scope == Wave) return WaveMultiplyQuery{types, shape, wave_size};
  return ThreadGroupMultiplyQuery{types, shape, wave_size, wave_size};
}

// A ThreadGroup multiply is restated at a group size that its answer allows.
Configuration answered(Query query, const Capabilities& capabilities) {
  const Answer answer = answer_to(query, capabilities);
  auto* const group = std::get_if<ThreadGroupMultiplyQuery>(&query);
  if (group != nullptr && answer.group_sizes.min != 0 && !grants(query, answer)) {
    group->group_size = usual_group_size(answer.group_sizes, group->wave_size);
  }
  return {query, answer};
}

std::vector<ProductShape> shapes_from(const std::vector<std::uint32_t>& sizes) {
  std::vector<ProductShape> shapes;
  for (const std::uint32_t m : sizes) {
    for (const std::uint32_t k : sizes) {
      for (const std::uint32_t n : sizes) shapes.push_back({m, k, n});
    }
  }
  return shapes;
}

class Surveyor {
 public:
  explicit Surveyor(const Capabilities& capabilities)
      : capabilities_(capabilities), wave_sizes_(wave_sizes_of(capabilities.limits())) {}

  std::vector<Configuration> survey(QueryKind kind) && {
    const auto listed = enumeration();
    enumerates_ = listed.has_value();
    for (const ComponentType type : kComponentTypes) ask_about(kind, type);
    for (const Configuration& native : listed.value_or(std::vector<Configuration>{})) {
      if (kind_of(native.query) == kind) ask(native.query);
    }
    return std::move(found_);
  }

 private:
  // A broken enumeration is a fault of its own, and must not hide what the queries say.
  std::optional<std::vector<Configuration>> enumeration() const try {
    return capabilities_.enumerate();
  } catch (const QueryFailure&) {
    return std::nullopt;
  }

  bool ask(const Query& query) {
    return found_.emplace_back(answered(query, capabilities_)).answer.flags != 0;
  }

  void ask_about(QueryKind kind, ComponentType first) {
    if (kind == QueryKind::Construction) return ask_construction(first);
    if (kind == QueryKind::AccumulateStore) return ask_accumulate_store(first);
    for (const ComponentType second : kComponentTypes) {
      if (kind == QueryKind::OuterProduct) {
        ask(OuterProductQuery{first, second});
        continue;
      }
      for (const ComponentType result : kComponentTypes) {
        if (kind == QueryKind::VectorMatrix) {
          ask_vector_matrix({first, second, std::nullopt, result});
        } else {
          ask_products({first, second, result},
                       kind == QueryKind::WaveMultiply ? Wave : ThreadGroup);
        }
      }
    }
  }

  void ask_construction(ComponentType type) {
    for (const MatrixUse use : {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator}) {
      for (const Shape shape : kShapes) {
        for (const std::uint32_t wave : wave_sizes_) {
          ask(ConstructionQuery{{type, shape, use, Wave}, wave, wave});
          ask(ConstructionQuery{{type, shape, use, ThreadGroup}, wave, 2 * wave});
        }
      }
    }
  }

  void ask_accumulate_store(ComponentType type) {
    for (const MatrixScope scope : {Thread, Wave, ThreadGroup}) {
      ask(AccumulateStoreQuery{type, Destination::Buffer, scope});
      if (scope != Thread) ask(AccumulateStoreQuery{type, Destination::GroupShared, scope});
    }
  }

  // Other biases are worth a question only where the product itself is known.
  void ask_vector_matrix(VectorMatrixQuery query) {
    const bool known = ask(query);
    for (const ComponentType bias : kComponentTypes) {
      query.bias = bias;
      if (known || bias == query.result) ask(query);
    }
  }

  void ask_products(const ProductTypes& types, MatrixScope scope) {
    for (const std::uint32_t wave : wave_sizes_) {
      bool known = false;
      for (const ProductShape shape : kProductShapes) {
        known = ask(product_query(types, shape, scope, wave)) || known;
      }
      if (!known || enumerates_) continue;
      for (const ProductShape shape : shapes_from({4, 8, 16, 32})) {
        ask(product_query(types, shape, scope, wave));
      }
    }
  }

  const Capabilities& capabilities_;
  std::vector<std::uint32_t> wave_sizes_;
  bool enumerates_ = false;
  std::vector<Configuration> found_;
};

}  // namespace

std::string_view name(QueryKind kind) {
  constexpr std::array<std::string_view, kQueryKinds.size()> kNames = {
      "construction",  "wave_multiply", "thread_group_multiply",
      "vector_matrix", "outer_product", "accumulate_store"};
  return kNames.at(index_of(kind));
}

QueryKind kind_of(const Query& query) {
  static_assert(std::variant_size_v<Query> == kQueryKinds.size());
  return kQueryKinds.at(query.index());
}

Answer answer_to(const Query& query, const Capabilities& capabilities) try {
  return capabilities.ask(query);
} catch (const QueryFailure& failure) {
  throw QueryFailure(fmt::format("{}: the query failed: {}", describe(query), failure.what()));
}

std::vector<Configuration> survey(QueryKind kind, const Capabilities& capabilities) {
  return Surveyor(capabilities).survey(kind);
}

std::optional<Query> small_product(const ProductTypes& types, MatrixScope scope,
                                   std::uint32_t limit, const Capabilities& capabilities) {
  std::vector<std::uint32_t> all;
  for (std::uint32_t size = limit; size > 0; --size) all.push_back(size);
  std::vector<std::uint32_t> likely = all;
  std::erase_if(likely, [](std::uint32_t size) { return !std::has_single_bit(size); });

  const std::vector<std::uint32_t> wave_sizes = wave_sizes_of(capabilities.limits());
  for (const std::vector<std::uint32_t>& sizes : {likely, all}) {
    for (const ProductShape shape : shapes_from(sizes)) {
      for (const std::uint32_t wave : wave_sizes) {
        const auto [query, answer] =
            answered(product_query(types, shape, scope, wave), capabilities);
        if (grants(query, answer)) return query;
      }
    }
  }
  return std::nullopt;
}

}  // namespace tilecheck::caps
