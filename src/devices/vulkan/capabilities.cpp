#include "devices/vulkan/capabilities.h"

#include <algorithm>

#include "spec/limits.h"
#include "support/add_once.h"

namespace tilecheck::vulkan {
namespace {

using enum ComponentType;
using caps::Sizes;
using caps::SupportFlag;
using glsl::CooperativeMatrix;
using glsl::CooperativeVector;
using glsl::Target;

constexpr std::uint32_t flag(SupportFlag which, bool set = true) {
  return set ? static_cast<std::uint32_t>(which) : 0;
}

template <typename Predicate>
caps::Types types_where(const Predicate& holds) {
  caps::Types types;
  std::ranges::copy_if(kComponentTypes, std::back_inserter(types), holds);
  return types;
}

// A fixed size says nothing that a flexible entry does not, unless it is finer.
bool is_redundant(const CooperativeMatrix& entry, const Target& target) {
  CooperativeMatrix twin = entry;
  twin.flexible = true;
  return !entry.flexible && std::ranges::count(target.matrices, twin) != 0;
}

void add_product(caps::Table& table, const CooperativeMatrix& entry, const Target& target) {
  const auto sizes = [&](std::uint32_t listed, std::uint32_t limit) {
    if (!entry.flexible || listed > limit) return Sizes::exactly(listed);
    return Sizes{listed, listed, limit - limit % listed};
  };
  const std::uint32_t largest = target.max_flexible_dimension;
  const Sizes m = sizes(entry.shape.m, largest);
  const Sizes k = sizes(entry.shape.k, std::min(largest, max_k(entry.scope)));
  const Sizes n = sizes(entry.shape.n, largest);
  caps::WaveSizes waves;
  std::ranges::copy_if(kWaveSizes, std::back_inserter(waves), [&](std::uint32_t size) {
    return size >= table.limits.min_wave_size && size <= table.limits.max_wave_size;
  });
  const bool of_group = entry.scope == MatrixScope::ThreadGroup;

  const auto construct = [&](ComponentType type, MatrixUse use, Sizes rows, Sizes columns) {
    caps::ConstructionEntry matrix{{type}, {use}, {entry.scope}, rows, columns, waves};
    if (of_group) matrix.group_sizes = Sizes::exactly(entry.group_size);
    add_once(table.construction, matrix);
  };
  construct(entry.a, MatrixUse::A, m, k);
  construct(entry.b, MatrixUse::B, k, n);
  construct(entry.accumulator, MatrixUse::Accumulator, m, n);

  caps::MultiplyEntry product{{entry.a}, {entry.b}, {entry.accumulator},           m, k,
                              n,         waves,     {flag(SupportFlag::Supported)}};
  // LinAlg sums U8 products in I32, and Vulkan in U32. The bits are the same.
  const MatrixType as_signed{I32, entry.shape.accumulator(), MatrixUse::Accumulator, entry.scope};
  if (entry.accumulator == U32 && target.has_matrix(as_signed, entry.group_size)) {
    product.accumulator = {I32, U32};
  }
  if (of_group) product.answer.group_sizes = {entry.group_size, entry.group_size};
  add_once(of_group ? table.thread_group_multiply : table.wave_multiply, product);
}

void add_vector_product(caps::Table& table, const CooperativeVector& entry) {
  const caps::Types vectors = types_where([&](ComponentType type) { return entry.takes(type); });
  if (vectors.empty()) return;
  // For FP8, Vulkan wants an optimal layout and may keep the vector in F16: EMULATED_INPUTS.
  add_once(table.vector_matrix,
           {.vector = vectors,
            .matrix = {entry.matrix},
            .result = types_where([&](ComponentType type) { return entry.gives(type); }),
            .other_biases = entry.bias == entry.result ? caps::Types{} : caps::Types{entry.bias},
            .answer = {flag(SupportFlag::Supported) |
                       flag(SupportFlag::EmulatedInputs, is_fp8(entry.matrix)) |
                       flag(SupportFlag::Transpose, entry.transpose)}});
}

void add_accumulation(caps::Table& table, const Target& target) {
  using caps::Destination;
  using enum MatrixScope;
  const auto either = [](caps::Types types, const caps::Types& more) {
    for (const ComponentType type : more) add_once(types, type);
    return types;
  };
  const caps::Types in_pairs = target.f16_pair_atomics ? caps::Types{F16} : caps::Types{};
  const auto of_accumulators = [&](caps::Types types) {
    std::erase_if(types, [&](ComponentType type) {
      return std::ranges::count(target.matrices, type, &CooperativeMatrix::accumulator) == 0;
    });
    return types;
  };
  std::vector<MatrixScope> scopes = {Wave};
  if (!table.thread_group_multiply.empty()) scopes.push_back(ThreadGroup);
  table.accumulate_store = {
      {either(target.buffer_atomics, target.training_sums), {Destination::Buffer}, {Thread}},
      {of_accumulators(either(target.buffer_atomics, in_pairs)), {Destination::Buffer}, scopes},
      {of_accumulators(either(target.shared_atomics, in_pairs)),
       {Destination::GroupShared},
       scopes}};
}

}  // namespace

caps::Table capability_table(const caps::Limits& limits, const Target& target) {
  caps::Table table{.limits = limits};
  for (const CooperativeMatrix& entry : target.matrices) {
    if (!is_redundant(entry, target)) add_product(table, entry, target);
  }
  // The first entry that covers a query answers it.
  for (const bool transposes : {true, false}) {
    for (const CooperativeVector& entry : target.vectors) {
      if (entry.transpose == transposes) add_vector_product(table, entry);
    }
  }
  if (!target.training_sums.empty()) table.outer_product.push_back({{F16}, target.training_sums});
  add_accumulation(table, target);
  return table;
}

}  // namespace tilecheck::vulkan
