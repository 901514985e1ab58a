#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "devices/vulkan/glsl/values.h"

namespace tilecheck::vulkan::glsl {

// A view or an array, as bytes that any type can be read from. An access names the value `index` of
// the values from byte `offset`. Out of bounds it reads zero, or is not stored.
class Memory {
 public:
  // What a cooperative matrix or vector is read through.
  struct Array {
    std::string name;
    std::uint32_t element_bytes = 0;
    std::uint32_t start = 0;  // The bytes of it that come before this memory.
  };

  Memory(Source& source, std::string name) : source_(source), name_(std::move(name)) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  virtual std::string bytes() = 0;
  // A view is read as `wish`. An array has one type.
  virtual Array array(ComponentType wish) = 0;
  // Of the GLSL array that `type` is read through.
  virtual ComponentType unit_for(ComponentType type) const = 0;

  std::string load(ComponentType type, std::string_view offset, std::string_view index);
  // A statement without its semicolon. Values that share a unit must be stored by one thread.
  std::string store(ComponentType type, std::string_view offset, std::string_view index,
                    std::string_view value);
  // The condition that `extent` bytes from `offset` lie inside; empty if they always do.
  std::string within(std::string_view offset, std::string_view extent);

  // A BufferLoad, BufferStore or BufferAtomic, or the same of an array.
  void access(Values& values, const Instruction& instruction, std::string_view offset);

  // How many neighbours of this type one atomic addition covers: 2 if F16 goes in pairs, else 1.
  std::uint32_t atomic_width(ComponentType type) const;
  // `value` is as wide as atomic_width says. The caller checks bounds.
  void atomic_add(ComponentType type, std::string_view offset, std::string_view index,
                  std::string_view value);

 protected:
  virtual bool is_group_shared() const = 0;
  // How many bytes a load from a constant place may count on, with no check.
  virtual std::uint64_t known_bytes() const { return 0; }
  // One unit, as what can be assigned.
  virtual std::string place(ComponentType unit, std::string_view index) = 0;
  virtual std::string pair_of_f16(std::string_view index) = 0;

  Source& source() const { return source_; }
  const std::string& name() const { return name_; }

 private:
  bool is_direct(ComponentType type) const;
  std::string locate(ComponentType type, std::string_view if_outside);
  void atomic(Values& values, const Instruction& instruction, std::string_view offset);
  bool has_atomic_add(ComponentType type) const;
  void add_within_word(ComponentType type, std::string_view index, std::string_view value);

  Source& source_;
  std::string name_;
};

}  // namespace tilecheck::vulkan::glsl
