#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "caps/capabilities.h"

// Capabilities as data: the `capabilities` object of a profile and of run.json.
namespace tilecheck::caps {

// first, first + step, ... up to last. `first` is the native size.
struct Sizes {
  std::uint32_t first = 0;
  std::uint32_t step = 1;
  std::uint32_t last = 0;

  static constexpr Sizes exactly(std::uint32_t size) { return {size, size, size}; }
  constexpr bool contain(std::uint32_t size) const {
    return size >= first && size <= last && (size - first) % step == 0;
  }
  bool operator==(const Sizes&) const = default;
};

// An entry covers every combination of its lists.
using Types = std::vector<ComponentType>;
using WaveSizes = std::vector<std::uint32_t>;

struct ConstructionEntry {
  Types types;
  std::vector<MatrixUse> uses;
  std::vector<MatrixScope> scopes;
  Sizes rows;
  Sizes columns;
  WaveSizes wave_sizes;
  std::optional<Sizes> group_sizes;  // None is every size.

  bool operator==(const ConstructionEntry&) const = default;
};

struct MultiplyEntry {
  Types a;
  Types b;
  Types accumulator;
  Sizes m;
  Sizes k;
  Sizes n;
  WaveSizes wave_sizes;
  Answer answer;

  bool operator==(const MultiplyEntry&) const = default;
};

struct VectorMatrixEntry {
  Types vector;
  Types matrix;
  Types result;
  // A bias of the result's type, and no bias, are always covered.
  Types other_biases;
  Answer answer;

  bool operator==(const VectorMatrixEntry&) const = default;
};

struct OuterProductEntry {
  Types input;
  Types result;

  bool operator==(const OuterProductEntry&) const = default;
};

struct AccumulateStoreEntry {
  Types types;
  std::vector<Destination> destinations;
  std::vector<MatrixScope> scopes;

  bool operator==(const AccumulateStoreEntry&) const = default;
};

struct Table {
  Limits limits;
  std::vector<ConstructionEntry> construction;
  std::vector<MultiplyEntry> wave_multiply;
  std::vector<MultiplyEntry> thread_group_multiply;
  std::vector<VectorMatrixEntry> vector_matrix;
  std::vector<OuterProductEntry> outer_product;
  std::vector<AccumulateStoreEntry> accumulate_store;

  bool operator==(const Table&) const = default;
};

class TableCapabilities final : public Capabilities {
 public:
  explicit TableCapabilities(Table table) : table_(std::move(table)) {}

  const Table& table() const { return table_; }
  Limits limits() const override { return table_.limits; }
  Answer ask(const Query& query) const override;
  std::optional<std::vector<Configuration>> enumerate() const override;
  const Table* source_table() const override { return &table_; }

 private:
  Table table_;
};

// Throws InputError, naming the key, on anything unknown or out of range.
Table table_from_json(const nlohmann::ordered_json& json);
nlohmann::ordered_json to_json(const Table& table);

// The device's enumeration. If it has none, the smallest power-of-two shapes that it says yes to.
std::vector<Configuration> native_configurations(const Capabilities& capabilities);

// The table of any device, from its native configurations and its answers about larger shapes.
Table capture(const Capabilities& capabilities);

// "16", "4..128" or "16..128 by 16", as in files.
std::string describe(const Sizes& sizes);
// For the terminal: the limits, then one aligned section for each kind of query.
std::string render(const Table& table);

}  // namespace tilecheck::caps
