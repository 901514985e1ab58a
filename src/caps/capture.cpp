#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "caps/rules.h"
#include "caps/table.h"

namespace tilecheck::caps {
namespace {

// A captured range stops here even if the device's does not.
constexpr std::uint32_t kLargestCapturedSize = 1024;
constexpr std::array<std::uint32_t, 8> kProbedSizes = {1, 2, 4, 8, 16, 32, 64, 128};

// A query's dimensions: rows and columns, or M, K and N.
using Extent = std::vector<std::uint32_t>;
using Accepts = std::function<bool(const Extent&)>;

Extent extent_of(const ConstructionQuery& query) {
  return {query.matrix.shape.rows, query.matrix.shape.columns};
}

template <typename MultiplyQuery>
Extent extent_of(const MultiplyQuery& query) {
  return {query.shape.m, query.shape.k, query.shape.n};
}

ConstructionQuery resized(ConstructionQuery query, const Extent& extent) {
  query.matrix.shape = {extent[0], extent[1]};
  return query;
}

template <typename MultiplyQuery>
MultiplyQuery resized(MultiplyQuery query, const Extent& extent) {
  query.shape = {extent[0], extent[1], extent[2]};
  return query;
}

// The power-of-two extents that are accepted and are no multiple of another such.
std::vector<Extent> smallest_extents(std::size_t axes, const Accepts& accepts) {
  if (!accepts(Extent(axes, kProbedSizes.back())) && !accepts(Extent(axes, 16))) return {};
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < axes; ++axis) count *= kProbedSizes.size();
  std::vector<Extent> found;
  for (std::size_t index = 0; index < count; ++index) {
    Extent extent;
    for (std::size_t rest = index; extent.size() < axes; rest /= kProbedSizes.size()) {
      extent.push_back(kProbedSizes[rest % kProbedSizes.size()]);
    }
    const auto divides = [&](const Extent& tile) {
      return std::equal(tile.begin(), tile.end(), extent.begin(), std::less_equal{});
    };
    if (std::none_of(found.begin(), found.end(), divides) && accepts(extent)) {
      found.push_back(extent);
    }
  }
  return found;
}

// Finds by questions what a device without an enumeration would have listed.
class Prober {
 public:
  explicit Prober(const Capabilities& capabilities)
      : capabilities_(capabilities), wave_sizes_(wave_sizes_of(capabilities.limits())) {}

  std::vector<Configuration> probe() && {
    for (const ComponentType first : kComponentTypes) {
      probe_one_type(first);
      for (const ComponentType second : kComponentTypes) {
        add(OuterProductQuery{first, second});
        for (const ComponentType result : kComponentTypes) probe_products({first, second, result});
      }
    }
    std::sort(found_.begin(), found_.end(),
              [](const Configuration& a, const Configuration& b) { return a.query < b.query; });
    return std::move(found_);
  }

 private:
  bool add(Query query) {
    const Answer answer = capabilities_.ask(query);
    if (!answer.has(SupportFlag::Supported)) return false;
    if (auto* group = std::get_if<ThreadGroupMultiplyQuery>(&query)) {
      group->group_size = usual_group_size(answer.group_sizes, group->wave_size);
    }
    found_.push_back({query, answer});
    return true;
  }

  template <typename Kind>
  void add_smallest(const Kind& query) {
    const auto accepts = [&](const Extent& extent) {
      return capabilities_.ask(resized(query, extent)).has(SupportFlag::Supported);
    };
    for (const Extent& extent : smallest_extents(extent_of(query).size(), accepts)) {
      add(resized(query, extent));
    }
  }

  void probe_one_type(ComponentType type) {
    add(AccumulateStoreQuery{type, Destination::Buffer, MatrixScope::Thread});
    for (const MatrixScope scope : {MatrixScope::Wave, MatrixScope::ThreadGroup}) {
      add(AccumulateStoreQuery{type, Destination::Buffer, scope});
      add(AccumulateStoreQuery{type, Destination::GroupShared, scope});
      for (const MatrixUse use : {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator}) {
        for (const std::uint32_t wave : wave_sizes_) {
          add_smallest(ConstructionQuery{{type, {}, use, scope}, wave, wave});
        }
      }
    }
  }

  void probe_products(const ProductTypes& types) {
    for (const std::uint32_t wave : wave_sizes_) {
      add_smallest(WaveMultiplyQuery{types, {}, wave});
      add_smallest(ThreadGroupMultiplyQuery{types, {}, wave, wave});
    }
    VectorMatrixQuery query{types.a, types.b, std::nullopt, types.accumulator};
    const bool without_bias = add(query);
    for (const ComponentType bias : kComponentTypes) {
      query.bias = bias;
      if (without_bias || bias == query.result) add(query);
    }
  }

  const Capabilities& capabilities_;
  std::vector<std::uint32_t> wave_sizes_;
  std::vector<Configuration> found_;
};

// The run of evenly spaced sizes from `first` that are accepted. Its end is found by bisection.
Sizes run_from(std::uint32_t first, const std::function<bool(std::uint32_t)>& accepts) {
  if (first >= kLargestCapturedSize) return Sizes::exactly(first);
  std::uint32_t step = 1;
  while (step < first && (first % step != 0 || !accepts(first + step))) step *= 2;
  step = std::max(1U, std::min(step, first));
  std::uint32_t known = 0;
  std::uint32_t most = (kLargestCapturedSize - first) / step;
  if (most == 0 || !accepts(first + step)) return Sizes::exactly(first);
  if (accepts(first + most * step)) known = most;
  while (known < most) {
    const std::uint32_t middle = (known + most + 1) / 2;
    if (accepts(first + middle * step)) {
      known = middle;
    } else {
      most = middle - 1;
    }
  }
  return {first, step, first + known * step};
}

// Grows one axis at a time, at both ends of the axes before it, so that the corners hold too.
std::vector<Sizes> ranges_from(const Extent& native, const Accepts& accepts) {
  std::vector<Sizes> ranges;
  Extent corner = native;
  for (std::size_t axis = 0; axis < native.size(); ++axis) {
    ranges.push_back(run_from(native[axis], [&](std::uint32_t size) {
      Extent small = native;
      Extent large = corner;
      small[axis] = large[axis] = size;
      return accepts(small) && (small == large || accepts(large));
    }));
    corner[axis] = ranges.back().last;
  }
  return ranges;
}

// Makes one entry of each configuration.
struct Recorder {
  const Capabilities& capabilities;
  Table& table;
  Answer answer;

  template <typename Kind>
  std::vector<Sizes> ranges(const Kind& query) const {
    return ranges_from(extent_of(query), [&](const Extent& extent) {
      return capabilities.ask(resized(query, extent)) == answer;
    });
  }

  template <typename Kind>
  MultiplyEntry multiply_entry(const Kind& q) const {
    const std::vector<Sizes> sizes = ranges(q);
    return {{q.types.a}, {q.types.b}, {q.types.accumulator}, sizes[0],
            sizes[1],    sizes[2],    {q.wave_size},         answer};
  }

  std::optional<Sizes> group_sizes(ConstructionQuery query) const {
    const std::uint32_t native = query.group_size;
    const auto accepts = [&](std::uint32_t size) {
      query.group_size = size;
      return capabilities.ask(query) == answer;
    };
    if (accepts(1) && accepts(native + 1) && accepts(table.limits.max_group_size)) return {};
    return run_from(native, accepts);
  }

  void operator()(const ConstructionQuery& q) const {
    const std::vector<Sizes> sizes = ranges(q);
    const MatrixType& m = q.matrix;
    table.construction.push_back(
        {{m.component}, {m.use}, {m.scope}, sizes[0], sizes[1], {q.wave_size}, group_sizes(q)});
  }
  void operator()(const WaveMultiplyQuery& q) const {
    table.wave_multiply.push_back(multiply_entry(q));
  }
  void operator()(const ThreadGroupMultiplyQuery& q) const {
    table.thread_group_multiply.push_back(multiply_entry(q));
  }
  void operator()(const VectorMatrixQuery& q) const {
    const bool other = q.bias && *q.bias != q.result;
    table.vector_matrix.push_back(
        {{q.vector}, {q.matrix}, {q.result}, other ? Types{*q.bias} : Types{}, answer});
  }
  void operator()(const OuterProductQuery& q) const {
    table.outer_product.push_back({{q.input}, {q.result}});
  }
  void operator()(const AccumulateStoreQuery& q) const {
    table.accumulate_store.push_back({{q.type}, {q.destination}, {q.scope}});
  }
};

// Joins the entries that differ only in one list.
template <typename Entry, typename Item>
void merge_on(std::vector<Entry>& entries, std::vector<Item> Entry::* list) {
  std::vector<Entry> merged;
  std::vector<std::vector<Item>> lists;
  for (Entry& entry : entries) {
    const std::vector<Item> items = std::exchange(entry.*list, {});
    const std::size_t at = std::find(merged.begin(), merged.end(), entry) - merged.begin();
    if (at == merged.size()) {
      merged.push_back(std::move(entry));
      lists.emplace_back();
    }
    lists[at].insert(lists[at].end(), items.begin(), items.end());
  }
  for (std::size_t at = 0; at < merged.size(); ++at) {
    std::sort(lists[at].begin(), lists[at].end());
    (merged[at].*list).assign(lists[at].begin(), std::unique(lists[at].begin(), lists[at].end()));
  }
  entries = std::move(merged);
}

template <typename Entry, typename... Lists>
void merge(std::vector<Entry>& entries, Lists... lists) {
  (merge_on(entries, lists), ...);
}

}  // namespace

std::vector<Configuration> native_configurations(const Capabilities& capabilities) {
  if (auto listed = capabilities.enumerate()) return std::move(*listed);
  if (capabilities.limits().tier == Tier::None) return {};
  return Prober(capabilities).probe();
}

Table capture(const Capabilities& capabilities) {
  if (const Table* source = capabilities.source_table()) return *source;
  Table table{.limits = capabilities.limits()};
  for (const Configuration& native : native_configurations(capabilities)) {
    const Answer answer = capabilities.ask(native.query);
    if (answer.flags != 0) std::visit(Recorder{capabilities, table, answer}, native.query);
  }
  using C = ConstructionEntry;
  using M = MultiplyEntry;
  using V = VectorMatrixEntry;
  using S = AccumulateStoreEntry;
  merge(table.construction, &C::wave_sizes, &C::scopes, &C::uses, &C::types);
  merge(table.wave_multiply, &M::wave_sizes, &M::accumulator, &M::b, &M::a);
  merge(table.thread_group_multiply, &M::wave_sizes, &M::accumulator, &M::b, &M::a);
  merge(table.vector_matrix, &V::other_biases, &V::result, &V::matrix, &V::vector);
  merge(table.outer_product, &OuterProductEntry::result, &OuterProductEntry::input);
  merge(table.accumulate_store, &S::scopes, &S::destinations, &S::types);
  return table;
}

}  // namespace tilecheck::caps
