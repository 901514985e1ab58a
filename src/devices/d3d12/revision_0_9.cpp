#include <fmt/core.h>

#include "caps/rules.h"
#include "devices/d3d12/revision.h"

// Each query takes an MxKxN shape and says yes or no, and the native shapes can be enumerated.
namespace tilecheck::d3d12 {
namespace {

struct ConstructionSupport {
  DataType type;
  std::uint32_t wave_size;
  TileShape shape;
  std::uint32_t supported;
};

struct WaveMultiplySupport {
  MultiplyInputs inputs;
  TileShape shape;
  std::uint32_t flags;
};

using Data = OperationSupport<ConstructionSupport, WaveMultiplySupport>;

static_assert(offsetof(ConstructionSupport, supported) == 20 && sizeof(ConstructionSupport) == 24);
static_assert(offsetof(WaveMultiplySupport, flags) == 28 && sizeof(WaveMultiplySupport) == 32);
static_assert(offsetof(Data, construction) == 4 && sizeof(Data) == 48);

struct Enumeration {
  Operation operation;
  std::uint32_t count;  // The capacity going in.
  void* entries;
};

struct WaveRange {
  std::uint32_t min;
  std::uint32_t max;
};

struct ConstructionEntry {
  DataType type;
  WaveRange waves;
  TileShape shape;
};

struct WaveMultiplyEntry {
  WaveRange waves;
  DataType a;
  DataType b;
  DataType accumulator;
  std::uint32_t flags;
  TileShape shape;
};

struct ThreadGroupMultiplyEntry {
  WaveMultiplyEntry product;
  std::uint32_t min_group_size;
  std::uint32_t max_group_size;
  std::uint32_t preferred_group_size;
};

struct OuterProductEntry {
  DataType input;
  DataType result;
};

static_assert(offsetof(Enumeration, entries) == 8 && sizeof(Enumeration) == 8 + sizeof(void*));
static_assert(offsetof(ConstructionEntry, shape) == 12 && sizeof(ConstructionEntry) == 24);
static_assert(offsetof(WaveMultiplyEntry, flags) == 20 && sizeof(WaveMultiplyEntry) == 36);
static_assert(sizeof(ThreadGroupMultiplyEntry) == 48 && sizeof(OuterProductEntry) == 8);

constexpr std::uint32_t kMostEntries = 65536;
// The third dimension of a construction query is tried from here down.
constexpr std::uint32_t kLargestFreeDimension = 128;

ComponentType component(DataType type) {
  for (const auto& [known, data] : kDataTypes) {
    if (data == type) return known;
  }
  throw caps::QueryFailure(fmt::format("an entry has the data type {}, which is not defined",
                                       static_cast<std::uint32_t>(type)));
}

// Turns the entries of each operation into exact queries with their answers.
class Expander {
 public:
  explicit Expander(const caps::Limits& limits) : wave_sizes_(caps::wave_sizes_of(limits)) {}

  std::vector<caps::Configuration> take() && { return std::move(found_); }

  void add(const ConstructionEntry& entry) {
    for (const std::uint32_t wave : within(entry.waves)) {
      for (const MatrixScope scope : {MatrixScope::Wave, MatrixScope::ThreadGroup}) {
        for (const MatrixUse use : {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator}) {
          const MatrixType matrix{component(entry.type), caps::shape_of(use, shape(entry.shape)),
                                  use, scope};
          add(caps::ConstructionQuery{matrix, wave, wave}, {1});
        }
      }
    }
  }

  void add(const WaveMultiplyEntry& entry) {
    for (const std::uint32_t wave : within(entry.waves)) {
      add(caps::WaveMultiplyQuery{types(entry), shape(entry.shape), wave}, {entry.flags});
    }
  }

  void add(const ThreadGroupMultiplyEntry& entry) {
    const WaveMultiplyEntry& product = entry.product;
    const caps::GroupSizes sizes{entry.min_group_size, entry.max_group_size,
                                 entry.preferred_group_size};
    for (const std::uint32_t wave : within(product.waves)) {
      add(caps::ThreadGroupMultiplyQuery{types(product), shape(product.shape), wave,
                                         caps::usual_group_size(sizes, wave)},
          {product.flags, sizes});
    }
  }

  void add(const VectorMatrixSupport& entry) {
    caps::VectorMatrixQuery query{component(entry.vector), component(entry.matrix), std::nullopt,
                                  component(entry.result)};
    if (entry.bias != DataType::None) query.bias = component(entry.bias);
    add(query, {entry.flags});
  }

  void add(const OuterProductEntry& entry) {
    add(caps::OuterProductQuery{component(entry.input), component(entry.result)}, {1});
  }

  void add(const AccumulateStoreSupport& entry) {
    using enum MatrixScope;
    const ComponentType type = component(entry.type);
    for (const MatrixScope scope : {Thread, Wave, ThreadGroup}) {
      if (entry.buffer != 0) {
        add(caps::AccumulateStoreQuery{type, caps::Destination::Buffer, scope}, {entry.buffer});
      }
      if (entry.group_shared != 0 && scope != Thread) {
        add(caps::AccumulateStoreQuery{type, caps::Destination::GroupShared, scope},
            {entry.group_shared});
      }
    }
  }

 private:
  void add(const caps::Query& query, const caps::Answer& answer) {
    found_.push_back({query, answer});
  }

  std::vector<std::uint32_t> within(WaveRange range) const {
    std::vector<std::uint32_t> sizes = wave_sizes_;
    std::erase_if(sizes, [&](std::uint32_t size) { return size < range.min || size > range.max; });
    return sizes;
  }

  static ProductShape shape(const TileShape& tile) {
    if (tile.m == 0 || tile.k == 0 || tile.n == 0) {
      throw caps::QueryFailure("an entry's shape has a dimension of 0");
    }
    return {tile.m, tile.k, tile.n};
  }

  static caps::ProductTypes types(const WaveMultiplyEntry& entry) {
    return {component(entry.a), component(entry.b), component(entry.accumulator)};
  }

  std::vector<std::uint32_t> wave_sizes_;
  std::vector<caps::Configuration> found_;
};

class Revision09 final : public SharedQueries<Data> {
 public:
  using SharedQueries::ask;
  using SharedQueries::SharedQueries;

  // One yes covers the A, the B and the accumulator of a shape. A matrix's use fixes two of the
  // dimensions, and any third will do.
  caps::Answer ask(const caps::ConstructionQuery& query) const override {
    const auto [rows, columns] = query.matrix.shape;
    for (std::uint32_t free = kLargestFreeDimension; free > 0; --free) {
      TileShape shape{rows, free, columns};
      if (query.matrix.use == MatrixUse::A) shape = {rows, columns, free};
      if (query.matrix.use == MatrixUse::B) shape = {free, rows, columns};
      const auto got = send(Operation::Construction, &Data::construction,
                            {*data_type(query.matrix.component), query.wave_size, shape});
      if (got.supported != 0) return {got.supported};
    }
    return {};
  }

  caps::Answer ask(const caps::WaveMultiplyQuery& query) const override {
    return {send(Operation::WaveMultiply, &Data::wave_multiply,
                 {multiply_inputs(query), {query.shape.m, query.shape.k, query.shape.n}})
                .flags};
  }

  std::optional<std::vector<caps::Configuration>> enumerate(
      const caps::Limits& limits) const override {
    // This is how the runtime answers for a driver of the 0.8 era.
    Enumeration probe{Operation::Construction};
    if (channel().send(Feature::OperationEnumeration, probe).result == DXGI_ERROR_UNSUPPORTED) {
      return std::nullopt;
    }
    Expander expander(limits);
    list<ConstructionEntry>(Operation::Construction, expander);
    list<WaveMultiplyEntry>(Operation::WaveMultiply, expander);
    list<ThreadGroupMultiplyEntry>(Operation::ThreadGroupMultiply, expander);
    list<VectorMatrixSupport>(Operation::VectorMatrix, expander);
    list<OuterProductEntry>(Operation::OuterProduct, expander);
    list<AccumulateStoreSupport>(Operation::AccumulateStore, expander);
    return std::move(expander).take();
  }

 private:
  template <typename Entry>
  void list(Operation operation, Expander& expander) const {
    Enumeration data{operation};
    channel().send(Feature::OperationEnumeration, data).require();
    if (data.count == 0) return;
    if (data.count > kMostEntries) {
      throw caps::QueryFailure(fmt::format("the enumeration has {} entries", data.count));
    }
    std::vector<Entry> entries(data.count);
    data.entries = entries.data();
    channel().send(Feature::OperationEnumeration, data).require();
    if (data.count != entries.size()) {
      throw caps::QueryFailure(fmt::format("the first call gave {} entries, and the second {}",
                                           entries.size(), data.count));
    }
    for (const Entry& entry : entries) {
      channel().log_words("entry", &entry, sizeof entry);
      expander.add(entry);
    }
  }
};

}  // namespace

std::unique_ptr<Revision> make_revision_0_9(const FeatureChannel& channel) {
  return std::make_unique<Revision09>(channel);
}

}  // namespace tilecheck::d3d12
