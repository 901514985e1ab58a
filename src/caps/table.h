#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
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
};

struct VectorMatrixEntry {
  Types vector;
  Types matrix;
  Types result;
  // A bias of the result's type, and no bias, are always covered.
  Types other_biases;
  Answer answer;
};

struct OuterProductEntry {
  Types input;
  Types result;
};

struct AccumulateStoreEntry {
  Types types;
  std::vector<Destination> destinations;
  std::vector<MatrixScope> scopes;
};

struct Table {
  Limits limits;
  std::vector<ConstructionEntry> construction;
  std::vector<MultiplyEntry> wave_multiply;
  std::vector<MultiplyEntry> thread_group_multiply;
  std::vector<VectorMatrixEntry> vector_matrix;
  std::vector<OuterProductEntry> outer_product;
  std::vector<AccumulateStoreEntry> accumulate_store;
};

class TableCapabilities final : public Capabilities {
 public:
  explicit TableCapabilities(Table table) : table_(std::move(table)) {}

  const Table& table() const { return table_; }
  Limits limits() const override { return table_.limits; }
  Answer ask(const Query& query) const override;
  std::optional<std::vector<Configuration>> enumerate() const override;

 private:
  Table table_;
};

// Throws InputError, naming the key, on anything unknown or out of range.
Table table_from_json(const nlohmann::ordered_json& json);
nlohmann::ordered_json to_json(const Table& table);

// The table of any device, from its enumeration and its answers.
Table capture(const Capabilities& capabilities);

}  // namespace tilecheck::caps
