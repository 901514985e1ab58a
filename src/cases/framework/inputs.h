#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "oracle/input.h"

// How a case says what an element of a result is made from, so that a failure can show it. In these
// comments that element is at (row, column), and `index` picks a matrix of the region.
namespace tilecheck::cases {

struct Region;

using Inputs = std::vector<oracle::Input>;

// The element at (row, column), and that at (column, row).
oracle::Input element_of(const Region& region, std::uint32_t index = 0);
oracle::Input mirrored_element_of(const Region& region, std::uint32_t index = 0);
// The element's own row, as of A in a product, and its own column, as of B.
oracle::Input row_of(const Region& region, std::uint32_t index = 0);
oracle::Input column_of(const Region& region, std::uint32_t index = 0);
// The row whose number is `column`, as of a matrix that multiplies a vector; and the reverse.
oracle::Input row_for_column(const Region& region, std::uint32_t index = 0);
oracle::Input column_for_row(const Region& region, std::uint32_t index = 0);
// The same for every element.
oracle::Input all_of(const Region& region, std::uint32_t index = 0);
oracle::Input block_of(const Region& region, oracle::Block block);
// Any other rule.
oracle::Input part_of(const Region& region, std::uint32_t index,
                      std::function<oracle::Block(Coordinate)> part);

// `inputs`, and then `pick` of each matrix of the region.
Inputs with_each(Inputs inputs, oracle::Input (*pick)(const Region&, std::uint32_t),
                 const Region& region);

}  // namespace tilecheck::cases
