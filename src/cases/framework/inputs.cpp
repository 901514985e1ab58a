#include "cases/framework/inputs.h"

#include <utility>

#include "cases/framework/plan.h"
#include "support/ids.h"

namespace tilecheck::cases {

using oracle::Block;
using oracle::Input;

Input part_of(const Region& region, std::uint32_t index, std::function<Block(Coordinate)> part) {
  oracle::Placement placement = region.placement(index);
  if (is_transposed(region.layout)) {
    const bool by_rows = placement.layout == MatrixLayout::RowMajor;
    placement.layout = by_rows ? MatrixLayout::ColMajor : MatrixLayout::RowMajor;
  }
  return {region.name_of(index), index_of(region.source), region.type, region.shape, placement,
          std::move(part)};
}

Input element_of(const Region& region, std::uint32_t index) {
  return part_of(region, index, [](Coordinate at) { return Block{at, {1, 1}}; });
}

Input mirrored_element_of(const Region& region, std::uint32_t index) {
  return part_of(region, index, [](Coordinate at) { return Block{{at.column, at.row}, {1, 1}}; });
}

Input row_of(const Region& region, std::uint32_t index) {
  const Shape row{1, region.shape.columns};
  return part_of(region, index, [row](Coordinate at) { return Block{{at.row, 0}, row}; });
}

Input column_of(const Region& region, std::uint32_t index) {
  const Shape column{region.shape.rows, 1};
  return part_of(region, index, [column](Coordinate at) { return Block{{0, at.column}, column}; });
}

Input row_for_column(const Region& region, std::uint32_t index) {
  const Shape row{1, region.shape.columns};
  return part_of(region, index, [row](Coordinate at) { return Block{{at.column, 0}, row}; });
}

Input column_for_row(const Region& region, std::uint32_t index) {
  const Shape column{region.shape.rows, 1};
  return part_of(region, index, [column](Coordinate at) { return Block{{0, at.row}, column}; });
}

Input all_of(const Region& region, std::uint32_t index) {
  return part_of(region, index, [whole = region.shape](Coordinate) { return Block{{}, whole}; });
}

Input block_of(const Region& region, Block block) {
  return part_of(region, 0, [block](Coordinate) { return block; });
}

Inputs with_each(Inputs inputs, Input (*pick)(const Region&, std::uint32_t), const Region& region) {
  for (std::uint32_t i = 0; i < region.count; ++i) inputs.push_back(pick(region, i));
  return inputs;
}

}  // namespace tilecheck::cases
