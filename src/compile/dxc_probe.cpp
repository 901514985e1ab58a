#include "compile/dxc_probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "compile/dxc.h"

namespace tilecheck::compile {
namespace {

std::string shader(std::string_view array_element, std::string_view body) {
  return fmt::format(R"(#include <dx/linalg.h>
using namespace dx::linalg;
using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
RWByteAddressBuffer Sums : register(u0);
groupshared {} Shared[512];
[numthreads(32, 1, 1)]
void main() {{
  Tile tile = Tile::Splat(1.0f);
  {}
}}
)",
                     array_element, body);
}

// From the bracket after the function's name to the end of the line.
std::string_view arguments_at(std::string_view listing, std::size_t function) {
  const std::size_t open = listing.find('(', function);
  if (open == std::string_view::npos) throw CompileError("its listing lacks a LinAlg operation");
  return listing.substr(open, listing.find('\n', open) - open);
}

// After the opcode. A listing has its declarations, which give only types, after its calls.
std::ptrdiff_t operand_count(std::string_view listing, std::string_view function) {
  return std::ranges::count(arguments_at(listing, listing.rfind(function)), ',');
}

}  // namespace

std::string dialect_probe(Dialect spelling) {
  return shader("float", fmt::format("tile.InterlockedAccumulate(Shared, 0, 16, "
                                     "MatrixLayout::RowMajor);\n  InterlockedAccumulate({});",
                                     spelling == Dialect::Preview ? "(half4)1, Sums, 0"
                                                                  : "Sums, 0, (half4)1"));
}

Dialect dialect_of_listing(std::string_view listing) {
  constexpr std::string_view kFill = "@dx.op.linAlgFillMatrix.";
  constexpr std::string_view kAccumulate = "@dx.op.linAlgMatrixAccumulateToMemory.";
  // An experimental opcode has its top bit set, and so is printed with a minus sign.
  if (!arguments_at(listing, listing.find(kFill)).starts_with("(i32 -")) return Dialect::Renumbered;
  if (operand_count(listing, kFill) == 2) return Dialect::Signed;
  return operand_count(listing, kAccumulate) == 5 ? Dialect::Bitwise : Dialect::Main;
}

std::string integer_array_probe() {
  return shader("uint16_t", "tile.Store(Shared, 0, 16, MatrixLayout::RowMajor);");
}

}  // namespace tilecheck::compile
