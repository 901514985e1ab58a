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
};

inline constexpr std::array kSharedMemories = {Memory::GroupShared, Memory::GroupSharedVectors,
                                               Memory::GroupSharedPacked,
                                               Memory::GroupSharedPackedVectors};

std::string_view name(Memory memory);

constexpr bool is_shared(Memory memory) {
  return memory >= Memory::GroupShared;
}

constexpr bool is_packed(Memory memory) {
  return memory >= Memory::GroupSharedPacked;
}

constexpr bool can_hold(Memory memory, ComponentType type) {
  return !is_shared(memory) || is_packed(memory) || is_native(type);
}

// The simplest group-shared array that holds the type.
constexpr Memory shared_memory_for(ComponentType type) {
  return is_native(type) ? Memory::GroupShared : Memory::GroupSharedPacked;
}

// Adds the rules about packed arrays and arrays of vectors, where they apply.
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
