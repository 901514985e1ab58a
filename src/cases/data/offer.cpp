#include "cases/data/offer.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "cases/families/family.h"
#include "support/add_once.h"

namespace tilecheck::cases {
namespace {

// With more than this, the fixed samples of all types meet the device's often enough.
constexpr std::size_t kFewVectorProducts = 32;
constexpr std::uint32_t kLongestSide = 128;

bool is_tile(Shape shape) {
  return std::min(shape.rows, shape.columns) > 1 &&
         std::max(shape.rows, shape.columns) <= kLongestSide;
}

template <typename Key, typename Sides>
void keep_smallest(std::map<Key, Sides>& kept, const Key& key, Sides sides) {
  Sides& known = kept.try_emplace(key, sides).first->second;
  known = std::min(known, sides);
}

}  // namespace

Offer::Offer(const std::vector<caps::Configuration>& advertised) {
  std::map<std::tuple<ComponentType, MatrixUse, MatrixScope>, Shape> smallest_tiles;
  std::map<std::pair<MatrixScope, caps::ProductTypes>, ProductShape> smallest_products;
  std::set<caps::VectorMatrixQuery> vector_products;
  const auto add_product = [&](MatrixScope scope, const auto* query) {
    if (query != nullptr && is_tile(query->shape.a()) && is_tile(query->shape.b()) &&
        is_legal(query->shape.a(), MatrixUse::A, scope)) {
      keep_smallest(smallest_products, {scope, query->types}, query->shape);
    }
  };
  for (const auto& [query, answer] : advertised) {
    add_product(MatrixScope::Wave, std::get_if<caps::WaveMultiplyQuery>(&query));
    add_product(MatrixScope::ThreadGroup, std::get_if<caps::ThreadGroupMultiplyQuery>(&query));
    if (const auto* made = std::get_if<caps::ConstructionQuery>(&query)) {
      const auto [component, shape, use, scope] = made->matrix;
      if (scope != MatrixScope::Thread && is_tile(shape) && is_legal(shape, use, scope)) {
        keep_smallest(smallest_tiles, {component, use, scope}, shape);
      }
    }
    const auto* product = std::get_if<caps::VectorMatrixQuery>(&query);
    if (product != nullptr && is_native(product->result)) {
      vector_products.insert({product->vector, product->matrix, std::nullopt, product->result});
    }
  }
  for (const auto& [key, shape] : smallest_tiles) {
    tiles.push_back({std::get<0>(key), shape, std::get<1>(key), std::get<2>(key)});
    add_once(components, std::get<0>(key));
  }
  for (const auto& [key, shape] : smallest_products)
    products.push_back({key.first, key.second, shape});
  if (vector_products.size() <= kFewVectorProducts) {
    vectors.assign(vector_products.begin(), vector_products.end());
  }
  for (const auto& [query, answer] : advertised) {
    const auto* made = std::get_if<caps::ConstructionQuery>(&query);
    if (made != nullptr && is_tile(made->matrix.shape)) add_once(listed_, made->matrix);
  }
}

std::optional<MatrixType> Offer::tile(ComponentType component, MatrixUse use,
                                      MatrixScope scope) const {
  const auto found = std::ranges::find_if(tiles, [&](const MatrixType& one) {
    return one.component == component && one.use == use && one.scope == scope;
  });
  return found != tiles.end() ? std::optional(*found) : std::nullopt;
}

std::optional<Shape> Offer::common_shape(const MatrixType& one, const MatrixType& other,
                                         bool transposed) const {
  std::optional<Shape> best;
  bool is_best_listed = false;
  for (const MatrixType& a : listed_) {
    for (const MatrixType& b : listed_) {
      if (a != MatrixType{one.component, a.shape, one.use, one.scope} ||
          b != MatrixType{other.component, b.shape, other.use, other.scope}) {
        continue;
      }
      const Shape turned = transposed ? b.shape.transposed() : b.shape;
      const Shape shape{std::lcm(a.shape.rows, turned.rows),
                        std::lcm(a.shape.columns, turned.columns)};
      const bool is_listed = a.shape == turned;
      if (!is_tile(shape) ||
          (best && std::pair(!is_listed, shape) >= std::pair(!is_best_listed, *best)))
        continue;
      best = shape;
      is_best_listed = is_listed;
    }
  }
  return best;
}

}  // namespace tilecheck::cases
