#include <fmt/core.h>

#include <algorithm>

#include "caps/table.h"
#include "caps/table_text.h"

namespace tilecheck::caps {
namespace {

using Row = std::vector<std::string>;

std::string word(std::uint32_t number) {
  return std::to_string(number);
}

template <typename Item>
std::string word(Item item) {
  return Vocabulary<Item>::word(item);
}

template <typename Item>
std::string cell(const std::vector<Item>& list) {
  if (list.size() == kComponentTypes.size()) return "all";
  std::string text;
  for (const Item item : list) text += (text.empty() ? "" : ",") + word(item);
  return text.empty() ? "-" : text;
}

Row row(const ConstructionEntry& e) {
  return {cell(e.types),
          cell(e.uses),
          cell(e.scopes),
          describe(e.rows),
          describe(e.columns),
          cell(e.wave_sizes),
          e.group_sizes ? describe(*e.group_sizes) : "all"};
}

Row row(const MultiplyEntry& e) {
  Row cells = {cell(e.a),     cell(e.b),     cell(e.accumulator), describe(e.m),
               describe(e.k), describe(e.n), cell(e.wave_sizes),  describe_flags(e.answer.flags)};
  if (const GroupSizes& sizes = e.answer.group_sizes; sizes != GroupSizes{}) {
    cells.push_back(describe(Sizes{sizes.min, sizes.min, sizes.max}));
    cells.push_back(sizes.preferred == 0 ? "-" : word(sizes.preferred));
  }
  return cells;
}

Row row(const VectorMatrixEntry& e) {
  return {cell(e.vector), cell(e.matrix), cell(e.result), cell(e.other_biases),
          describe_flags(e.answer.flags)};
}

Row row(const OuterProductEntry& e) {
  return {cell(e.input), cell(e.result)};
}

Row row(const AccumulateStoreEntry& e) {
  return {cell(e.types), cell(e.destinations), cell(e.scopes)};
}

std::string align(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& cells : rows) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const Row& cells : rows) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text += fmt::format("  {:{}}", cells[i], i + 1 < cells.size() ? widths[i] : 1);
    }
    text += '\n';
  }
  return text;
}

template <typename Entry>
std::string section(std::string_view title, const Row& heading, const std::vector<Entry>& entries) {
  if (entries.empty()) return fmt::format("\n{}: none\n", title);
  std::vector<Row> rows = {heading};
  for (const Entry& entry : entries) rows.push_back(row(entry));
  return fmt::format("\n{}\n{}", title, align(rows));
}

}  // namespace

std::string describe(const Sizes& sizes) {
  if (sizes.first == sizes.last) return word(sizes.first);
  if (sizes.step == 1) return fmt::format("{}..{}", sizes.first, sizes.last);
  return fmt::format("{}..{} by {}", sizes.first, sizes.last, sizes.step);
}

std::string render(const Table& table) {
  const Row product = {"A", "B", "accumulator", "M", "K", "N", "wave sizes", "flags"};
  Row group_product = product;
  group_product.insert(group_product.end(), {"group sizes", "preferred"});
  return describe(table.limits) + "\n" +
         section("Matrix construction",
                 {"types", "uses", "scopes", "rows", "columns", "wave sizes", "group sizes"},
                 table.construction) +
         section("Wave multiply", product, table.wave_multiply) +
         section("ThreadGroup multiply", group_product, table.thread_group_multiply) +
         section("Vector-matrix multiply", {"vector", "matrix", "result", "other biases", "flags"},
                 table.vector_matrix) +
         section("Outer product", {"input", "result"}, table.outer_product) +
         section("Accumulate-store", {"types", "destinations", "scopes"}, table.accumulate_store);
}

}  // namespace tilecheck::caps
