#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/glsl/source.h"

namespace tilecheck::kernel::glsl {

// Buffers and group-shared arrays: their scalars, and atomic additions to them.
class Memory {
 public:
  // Declares the group-shared arrays.
  explicit Memory(Source& source);

  // Scalar `index` of the scalars from byte `offset`. Out of bounds it is zero, or is not stored.
  std::string load(BufferId buffer, ComponentType type, std::string_view offset,
                   std::string_view index);
  std::string store(BufferId buffer, ComponentType type, std::string_view offset,
                    std::string_view index, std::string_view value);

  std::string scalar(SharedId array, std::string_view index) const;
  // The size of what the GLSL array is made of.
  std::uint32_t element_bytes(SharedId array) const;

  // How many neighbours of this type one atomic addition covers: 2 if F16 goes in pairs, else 1.
  std::uint32_t atomic_width(const std::variant<BufferId, SharedId>& memory,
                             ComponentType type) const;
  // `index` counts values of `type`. `value` is as wide as atomic_width says.
  void atomic_add(const std::variant<BufferId, SharedId>& memory, ComponentType type,
                  std::string_view index, std::string_view value);

 private:
  ComponentType scalar_type(SharedId array) const;
  void add_within_word(SharedId array, ComponentType type, std::string_view index,
                       std::string_view value);

  Source& source_;
  std::vector<std::uint32_t> widths_;  // Of each GLSL array's elements.
};

}  // namespace tilecheck::kernel::glsl
