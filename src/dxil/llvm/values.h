#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "dxil/intrinsics.h"

namespace llvm {
class Constant;
class GEPOperator;
class Type;
class Value;
}  // namespace llvm

namespace tilecheck::dxil {

// "\01?Tile@@3PAMA" is Tile.
std::string source_name(std::string_view symbol);

// From the dx.targetTypes metadata.
using MatrixTypes = std::unordered_map<const llvm::Type*, MatrixType>;

// What each LLVM type, value and variable is in the program. A variable becomes an array, laid out
// as DXC does it, with no padding in or between vectors; a pointer becomes an offset into one.
class ValueTable {
 public:
  ValueTable(program::Program& program, Emitter& out, MatrixTypes matrices)
      : program_(program), out_(out), matrices_(std::move(matrices)) {}

  Operand::Kind kind_of(const llvm::Type& type) const;
  // The type of a number, a matrix, a handle or a pointer's offset.
  Type type_of(const llvm::Type& type) const;
  // The same for each innermost member of a struct or an array; nothing for void.
  std::vector<Type> types_of(const llvm::Type& type) const;

  struct Span {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  // Which of those innermost members the indices of extractvalue or insertvalue name.
  Span member_of(const llvm::Type& aggregate, std::span<const unsigned> indices) const;

  struct Place {
    Type type;
    std::uint64_t offset = 0;
  };
  // Where each of them lies in memory.
  std::vector<Place> places_of(const llvm::Type& type);

  bool has(const llvm::Value& value) const { return operands_.contains(&value); }
  void define(const llvm::Value& value, Operand operand);
  const Operand& operand(const llvm::Value& value);
  // The one program value of anything but a struct.
  ValueId single(const llvm::Value& value);
  Operand zeros(const llvm::Type& type);
  // A handle that nothing has set is 0, which stands for no resource.
  Operand unset(const llvm::Type& type);

  // Gives a pointer to the start of a new array.
  Operand allocate(std::string name, program::ArraySpace space, const llvm::Type& type,
                   const llvm::Constant* initial = nullptr);
  Operand element_pointer(const llvm::GEPOperator& gep);

 private:
  struct Layout {
    std::uint64_t size = 0;  // Bytes, or matrices.
    std::uint64_t alignment = 1;
    Type element;  // The first number or matrix inside.
    std::vector<std::uint64_t> member_offsets;
  };

  const Layout& layout_of(const llvm::Type& type);
  void write_constant(const llvm::Constant& constant, std::uint8_t* to);
  Operand translate_constant(const llvm::Constant& constant);

  program::Program& program_;
  Emitter& out_;
  MatrixTypes matrices_;
  std::unordered_map<const llvm::Type*, Layout> layouts_;
  std::unordered_map<const llvm::Value*, Operand> operands_;
  std::uint64_t allocated_ = 0;
};

}  // namespace tilecheck::dxil
