#include "oracle/input.h"

#include <fmt/core.h>

namespace tilecheck::oracle {
namespace {

// " row 3", " row 3, columns 0 to 15"; nothing for a whole vector.
std::string line_text(Shape whole, Block line, const char* across, const char* along) {
  std::string text = whole.rows == 1 ? "" : fmt::format(" {} {}", across, line.first.row);
  if (line.shape.columns == whole.columns) return text;
  return text + fmt::format("{} {}s {} to {}", text.empty() ? "" : ",", along, line.first.column,
                            line.first.column + line.shape.columns - 1);
}

std::string block_text(Shape whole, Block line) {
  if (line.shape.elements() == 1) return " " + place_text(whole, line.first);
  if (line.shape.rows == 1) return line_text(whole, line, "row", "column");
  return line_text(whole.transposed(),
                   {{line.first.column, line.first.row}, line.shape.transposed()}, "column", "row");
}

InputValues values_of(const Input& input, Block line, ByteSpan bytes) {
  Placement placement = input.placement;
  placement.offset = address(input.type, placement, line.first);
  InputValues shown{fmt::format("{}{} ({}, from byte {})", input.name,
                                block_text(input.shape, line), spec_name(input.type),
                                placement.offset)};
  const Matrix values = read_matrix(bytes, placement, input.type, line.shape);
  for (const Bits bits : values.bits) {
    shown.values.push_back(values.bits.size() == 1 ? describe(input.type, bits)
                                                   : value_text(input.type, bits));
  }
  return shown;
}

}  // namespace

std::vector<InputValues> values_for(const Input& input, Coordinate at, ByteSpan bytes) {
  const Block part = input.part(at);
  if (part.shape.elements() == 0) return {};
  if (part.shape.columns == 1) return {values_of(input, part, bytes)};
  std::vector<InputValues> rows;
  rows.reserve(part.shape.rows);
  for (std::uint32_t row = 0; row < part.shape.rows; ++row) {
    const Block line{{part.first.row + row, part.first.column}, {1, part.shape.columns}};
    rows.push_back(values_of(input, line, bytes));
  }
  return rows;
}

std::string place_text(Shape shape, Coordinate at) {
  if (shape.rows == 1) return fmt::format("[{}]", at.column);
  return fmt::format("(row {}, column {})", at.row, at.column);
}

}  // namespace tilecheck::oracle
