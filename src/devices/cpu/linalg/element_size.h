#pragma once

#include <cstdint>
#include <type_traits>

namespace tilecheck::cpu {

// Calls `body` with the size as a constant where it is that of a scalar, so that a loop which
// copies elements needs no call for each.
template <typename Body>
void with_element_size(std::size_t size, Body&& body) {
  switch (size) {
    case 1: return body(std::integral_constant<std::size_t, 1>{});
    case 2: return body(std::integral_constant<std::size_t, 2>{});
    case 4: return body(std::integral_constant<std::size_t, 4>{});
    case 8: return body(std::integral_constant<std::size_t, 8>{});
    default: return body(size);
  }
}

}  // namespace tilecheck::cpu
