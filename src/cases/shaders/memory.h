#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "cases/framework/case_builder.h"
#include "cases/shaders/shared_mirror.h"

// The kinds of memory that a matrix is loaded from, stored to or accumulated into.
namespace tilecheck::cases {

enum class Memory : std::uint8_t {
  Buffer,
  RwBuffer,
  GroupShared,  // An array of the matrix's own scalars.
  GroupSharedVectors,
  GroupSharedPacked,
  GroupSharedPackedVectors,
  // Arrays of plain integers, which hold the bits of a matrix that is loaded or stored.
  GroupSharedU16,
  GroupSharedI32,
  GroupSharedU64,
  GroupSharedI16Vectors,
  GroupSharedI64Vectors,
};

inline constexpr std::array kSharedMemories = {Memory::GroupShared, Memory::GroupSharedVectors,
                                               Memory::GroupSharedPacked,
                                               Memory::GroupSharedPackedVectors};

inline constexpr std::array kIntegerArrays = {Memory::GroupSharedU16, Memory::GroupSharedI32,
                                              Memory::GroupSharedU64, Memory::GroupSharedI16Vectors,
                                              Memory::GroupSharedI64Vectors};

std::string_view name(Memory memory);
// The scalar of one of kIntegerArrays; none for any other memory.
std::optional<ComponentType> integers_of(Memory memory);

constexpr bool is_shared(Memory memory) {
  return memory >= Memory::GroupShared;
}

// Whether it is an array that holds the bits of a matrix of any type.
constexpr bool holds_bits(Memory memory) {
  return memory >= Memory::GroupSharedPacked;
}

constexpr bool can_hold(Memory memory, ComponentType type) {
  return !is_shared(memory) || holds_bits(memory) || is_native(type);
}

// The simplest group-shared array that holds the type.
constexpr Memory shared_memory_for(ComponentType type) {
  return is_native(type) ? Memory::GroupShared : Memory::GroupSharedPacked;
}

// Adds the rules about arrays of bits and arrays of vectors, where they apply.
void check_array_rules(CaseBuilder& builder, Memory memory);

// A region as the shader reaches it: in its buffer, or in a group-shared mirror of that.
class RegionInMemory {
 public:
  RegionInMemory(Plan& plan, const Region& region, Memory memory);

  kernel::Place place(const Expr& index = 0) const;
  // After the shader's last write. Only one group may write to a mirror.
  void write_back() const;

 private:
  Region region_;
  std::optional<SharedMirror> mirror_;
};

}  // namespace tilecheck::cases
