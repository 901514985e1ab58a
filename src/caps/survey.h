#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "caps/capabilities.h"

// A wide sample of one kind of query, for holding a device's answers to the rules.
namespace tilecheck::caps {

// In the order of Query's alternatives.
enum class QueryKind : std::uint8_t {
  Construction,
  WaveMultiply,
  ThreadGroupMultiply,
  VectorMatrix,
  OuterProduct,
  AccumulateStore,
};

inline constexpr std::array kQueryKinds = {
    QueryKind::Construction, QueryKind::WaveMultiply, QueryKind::ThreadGroupMultiply,
    QueryKind::VectorMatrix, QueryKind::OuterProduct, QueryKind::AccumulateStore};

// As in case names and files: "wave_multiply".
std::string_view name(QueryKind kind);
QueryKind kind_of(const Query& query);

// The same as `ask`, but a QueryFailure names the query.
Answer answer_to(const Query& query, const Capabilities& capabilities);

// Every combination of types at every wave size, in a few shapes and in the native ones. It holds
// the refusals too.
std::vector<Configuration> survey(QueryKind kind, const Capabilities& capabilities);

// A granted product of these types with no dimension above `limit`, at any wave size.
std::optional<Query> small_product(const ProductTypes& types, MatrixScope scope,
                                   std::uint32_t limit, const Capabilities& capabilities);

}  // namespace tilecheck::caps
