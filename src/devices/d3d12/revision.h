#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "caps/capabilities.h"
#include "devices/d3d12/context.h"
#include "devices/d3d12/preview.h"

// A revision of the runtime's capability query, as an adapter that answers our exact questions.
// A new one is a file like revision_0_9.cpp, a RevisionId, and a row in the table of
// capabilities.cpp.
namespace tilecheck::d3d12 {

// What CheckFeatureSupport returned, and the debug layer's errors about that call.
struct Reply {
  HRESULT result;
  std::string debug_errors;

  // Throws QueryFailure unless the call succeeded without such errors.
  void require() const;
};

// CheckFeatureSupport. If verbose, it logs the words that were sent and those that came back.
class FeatureChannel {
 public:
  FeatureChannel(const Context& context, bool verbose) : context_(&context), verbose_(verbose) {}

  template <typename Id, typename Data>
  Reply send(Id feature, Data& data) const {
    return send(feature, &data, sizeof data);
  }
  template <typename Id>
  Reply send(Id feature, void* data, std::size_t size) const {
    return send_numbered(static_cast<std::uint32_t>(feature), data, size);
  }

  // For what an answer's pointer leads to.
  void log_words(const char* label, const void* data, std::size_t size) const;

 private:
  Reply send_numbered(std::uint32_t feature, void* data, std::size_t size) const;

  const Context* context_;
  bool verbose_;
};

// Every type in a query has a DataType.
class Revision {
 public:
  virtual ~Revision() = default;

  virtual caps::Answer ask(const caps::ConstructionQuery& query) const = 0;
  virtual caps::Answer ask(const caps::WaveMultiplyQuery& query) const = 0;
  virtual caps::Answer ask(const caps::ThreadGroupMultiplyQuery& query) const = 0;
  virtual caps::Answer ask(const caps::VectorMatrixQuery& query) const = 0;
  virtual caps::Answer ask(const caps::OuterProductQuery& query) const = 0;
  virtual caps::Answer ask(const caps::AccumulateStoreQuery& query) const = 0;
  virtual std::optional<std::vector<caps::Configuration>> enumerate(
      const caps::Limits& limits) const = 0;
};

std::unique_ptr<Revision> make_revision_0_8(const FeatureChannel& channel);
std::unique_ptr<Revision> make_revision_0_9(const FeatureChannel& channel);

// The structs from here on are the same in every known revision.

enum class Operation : std::uint32_t {
  Construction,
  WaveMultiply,
  ThreadGroupMultiply,
  VectorMatrix,
  OuterProduct,
  AccumulateStore,
};

struct TileShape {
  std::uint32_t m;
  std::uint32_t k;
  std::uint32_t n;
};

struct MultiplyInputs {
  std::uint32_t wave_size;
  DataType a;
  DataType b;
  DataType accumulator;
};

struct ThreadGroupMultiplySupport {
  MultiplyInputs inputs;
  TileShape shape;
  std::uint32_t flags;
  std::uint32_t min_group_size;
  std::uint32_t max_group_size;
  std::uint32_t preferred_group_size;
};
static_assert(offsetof(ThreadGroupMultiplySupport, shape) == 16);
static_assert(offsetof(ThreadGroupMultiplySupport, flags) == 28);
static_assert(sizeof(ThreadGroupMultiplySupport) == 44);

struct VectorMatrixSupport {
  DataType vector;
  DataType matrix;
  DataType bias;
  DataType result;
  std::uint32_t flags;
};
static_assert(offsetof(VectorMatrixSupport, flags) == 16 && sizeof(VectorMatrixSupport) == 20);

struct OuterProductSupport {
  DataType input;
  DataType result;
  std::uint32_t supported;
};
static_assert(offsetof(OuterProductSupport, supported) == 8 && sizeof(OuterProductSupport) == 12);

struct AccumulateStoreSupport {
  DataType type;
  std::uint32_t buffer;
  std::uint32_t group_shared;
};
static_assert(offsetof(AccumulateStoreSupport, buffer) == 4 &&
              sizeof(AccumulateStoreSupport) == 12);

template <typename MultiplyQuery>
MultiplyInputs multiply_inputs(const MultiplyQuery& query) {
  return {query.wave_size, *data_type(query.types.a), *data_type(query.types.b),
          *data_type(query.types.accumulator)};
}

// The data of Feature::OperationSupport, around the two members that differ between revisions.
template <typename Construction, typename WaveMultiply>
struct OperationSupport {
  Operation operation;
  union {
    Construction construction;
    WaveMultiply wave_multiply;
    ThreadGroupMultiplySupport thread_group_multiply;
    VectorMatrixSupport vector_matrix;
    OuterProductSupport outer_product;
    AccumulateStoreSupport accumulate_store;
  };
};

// The four queries that the revisions share. `Data` is an OperationSupport.
template <typename Data>
class SharedQueries : public Revision {
 public:
  explicit SharedQueries(const FeatureChannel& channel) : channel_(channel) {}

  using Revision::ask;

  caps::Answer ask(const caps::ThreadGroupMultiplyQuery& query) const override {
    const auto got = send(Operation::ThreadGroupMultiply, &Data::thread_group_multiply,
                          {multiply_inputs(query), {query.shape.m, query.shape.k, query.shape.n}});
    if (got.flags == 0) return {};
    return {got.flags, {got.min_group_size, got.max_group_size, got.preferred_group_size}};
  }

  caps::Answer ask(const caps::VectorMatrixQuery& query) const override {
    const DataType bias = query.bias ? *data_type(*query.bias) : DataType::None;
    return {
        send(Operation::VectorMatrix, &Data::vector_matrix,
             {*data_type(query.vector), *data_type(query.matrix), bias, *data_type(query.result)})
            .flags};
  }

  caps::Answer ask(const caps::OuterProductQuery& query) const override {
    return {send(Operation::OuterProduct, &Data::outer_product,
                 {*data_type(query.input), *data_type(query.result)})
                .supported};
  }

  caps::Answer ask(const caps::AccumulateStoreQuery& query) const override {
    const auto got =
        send(Operation::AccumulateStore, &Data::accumulate_store, {*data_type(query.type)});
    return {query.destination == caps::Destination::Buffer ? got.buffer : got.group_shared};
  }

 protected:
  const FeatureChannel& channel() const { return channel_; }

  // Sends one member of the union, with every other byte zero, and gives it back as answered.
  template <typename Member>
  Member send(Operation operation, Member Data::* member, const Member& inputs) const {
    Data data;
    std::memset(&data, 0, sizeof data);
    data.operation = operation;
    data.*member = inputs;
    channel_.send(Feature::OperationSupport, data).require();
    return data.*member;
  }

 private:
  FeatureChannel channel_;
};

}  // namespace tilecheck::d3d12
