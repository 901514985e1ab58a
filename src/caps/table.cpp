#include "caps/table.h"

#include <algorithm>

#include "caps/rules.h"

namespace tilecheck::caps {
namespace {

constexpr Answer kYes{.flags = 1};

template <typename T>
bool has(const std::vector<T>& list, T item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

bool covers(const ConstructionEntry& entry, const ConstructionQuery& query) {
  const MatrixType& matrix = query.matrix;
  return has(entry.scopes, matrix.scope) && has(entry.uses, matrix.use) &&
         entry.rows.contain(matrix.shape.rows) && entry.columns.contain(matrix.shape.columns) &&
         has(entry.types, matrix.component) && has(entry.wave_sizes, query.wave_size) &&
         (!entry.group_sizes || entry.group_sizes->contain(query.group_size));
}

template <typename MultiplyQuery>
bool covers(const MultiplyEntry& entry, const MultiplyQuery& query) {
  return has(entry.a, query.types.a) && has(entry.b, query.types.b) &&
         has(entry.accumulator, query.types.accumulator) && entry.m.contain(query.shape.m) &&
         entry.k.contain(query.shape.k) && entry.n.contain(query.shape.n) &&
         has(entry.wave_sizes, query.wave_size);
}

bool covers(const VectorMatrixEntry& entry, const VectorMatrixQuery& query) {
  return has(entry.vector, query.vector) && has(entry.matrix, query.matrix) &&
         has(entry.result, query.result) &&
         (!query.bias || *query.bias == query.result || has(entry.other_biases, *query.bias));
}

bool covers(const OuterProductEntry& entry, const OuterProductQuery& query) {
  return has(entry.input, query.input) && has(entry.result, query.result);
}

bool covers(const AccumulateStoreEntry& entry, const AccumulateStoreQuery& query) {
  return has(entry.types, query.type) && has(entry.destinations, query.destination) &&
         has(entry.scopes, query.scope);
}

// The first entry that grants the query answers it. Failing that, one that covers all but the
// group size does.
template <typename Entry, typename Kind>
Answer look_up(const std::vector<Entry>& entries, const Kind& query) {
  std::optional<Answer> nearest;
  for (const Entry& entry : entries) {
    if (!covers(entry, query)) continue;
    if constexpr (requires { entry.answer; }) {
      if (grants(query, entry.answer)) return entry.answer;
      if (!nearest) nearest = entry.answer;
    } else {
      return kYes;
    }
  }
  return nearest.value_or(Answer{});
}

struct Answerer {
  const Table& table;

  Answer operator()(const ConstructionQuery& q) const { return look_up(table.construction, q); }
  Answer operator()(const WaveMultiplyQuery& q) const { return look_up(table.wave_multiply, q); }
  Answer operator()(const ThreadGroupMultiplyQuery& q) const {
    return look_up(table.thread_group_multiply, q);
  }
  Answer operator()(const VectorMatrixQuery& q) const { return look_up(table.vector_matrix, q); }
  Answer operator()(const OuterProductQuery& q) const { return look_up(table.outer_product, q); }
  Answer operator()(const AccumulateStoreQuery& q) const {
    return look_up(table.accumulate_store, q);
  }
};

// Calls `visit` with every combination of one item from each list.
template <typename Visit, typename List, typename... Lists>
void cross(const Visit& visit, const List& list, const Lists&... lists) {
  for (const auto item : list) {
    if constexpr (sizeof...(lists) == 0) {
      visit(item);
    } else {
      cross([&](auto... rest) { visit(item, rest...); }, lists...);
    }
  }
}

// The smallest that is made of whole waves, if there is one.
std::uint32_t group_size_for(const ConstructionEntry& entry, std::uint32_t wave_size) {
  if (!entry.group_sizes) return wave_size;
  for (std::uint32_t size = wave_size; size <= entry.group_sizes->last; size += wave_size) {
    if (entry.group_sizes->contain(size)) return size;
  }
  return entry.group_sizes->first;
}

std::vector<Query> native_queries(const Table& table) {
  std::vector<Query> queries;
  for (const ConstructionEntry& entry : table.construction) {
    cross(
        [&](ComponentType type, MatrixUse use, MatrixScope scope, std::uint32_t wave) {
          const MatrixType matrix{type, {entry.rows.first, entry.columns.first}, use, scope};
          queries.emplace_back(ConstructionQuery{matrix, wave, group_size_for(entry, wave)});
        },
        entry.types, entry.uses, entry.scopes, entry.wave_sizes);
  }
  const auto add_products = [&](const MultiplyEntry& entry, MatrixScope scope) {
    const ProductShape shape{entry.m.first, entry.k.first, entry.n.first};
    cross(
        [&](ComponentType a, ComponentType b, ComponentType accumulator, std::uint32_t wave) {
          if (scope == MatrixScope::Wave) {
            queries.emplace_back(WaveMultiplyQuery{{a, b, accumulator}, shape, wave});
          } else {
            const std::uint32_t group = usual_group_size(entry.answer.group_sizes, wave);
            queries.emplace_back(ThreadGroupMultiplyQuery{{a, b, accumulator}, shape, wave, group});
          }
        },
        entry.a, entry.b, entry.accumulator, entry.wave_sizes);
  };
  for (const auto& entry : table.wave_multiply) add_products(entry, MatrixScope::Wave);
  for (const auto& entry : table.thread_group_multiply) {
    add_products(entry, MatrixScope::ThreadGroup);
  }
  for (const VectorMatrixEntry& entry : table.vector_matrix) {
    cross(
        [&](ComponentType vector, ComponentType matrix, ComponentType result) {
          queries.emplace_back(VectorMatrixQuery{vector, matrix, std::nullopt, result});
          queries.emplace_back(VectorMatrixQuery{vector, matrix, result, result});
          for (const ComponentType bias : entry.other_biases) {
            if (bias != result)
              queries.emplace_back(VectorMatrixQuery{vector, matrix, bias, result});
          }
        },
        entry.vector, entry.matrix, entry.result);
  }
  for (const OuterProductEntry& entry : table.outer_product) {
    cross([&](auto... types) { queries.emplace_back(OuterProductQuery{types...}); }, entry.input,
          entry.result);
  }
  for (const AccumulateStoreEntry& entry : table.accumulate_store) {
    cross(
        [&](ComponentType type, Destination destination, MatrixScope scope) {
          // No operation adds from Thread scope to group-shared memory.
          if (destination == Destination::GroupShared && scope == MatrixScope::Thread) return;
          queries.emplace_back(AccumulateStoreQuery{type, destination, scope});
        },
        entry.types, entry.destinations, entry.scopes);
  }
  return queries;
}

}  // namespace

Answer TableCapabilities::ask(const Query& query) const {
  return std::visit(Answerer{table_}, query);
}

std::optional<std::vector<Configuration>> TableCapabilities::enumerate() const {
  // Entries may overlap. Each query appears once, with the answer that `ask` gives.
  std::vector<Query> queries = native_queries(table_);
  std::sort(queries.begin(), queries.end());
  queries.erase(std::unique(queries.begin(), queries.end()), queries.end());
  std::vector<Configuration> configurations;
  configurations.reserve(queries.size());
  for (const Query& query : queries) configurations.push_back({query, ask(query)});
  return configurations;
}

}  // namespace tilecheck::caps
