#pragma once

#include "devices/cpu/numeric/product.h"

namespace tilecheck::cpu {

// Whether an Adder can multiply or give this type. A double must hold each product exactly.
constexpr bool suits_an_adder(ComponentType type) {
  return is_float(type) && type != ComponentType::F64;
}

// As `multiply`, but summed as matrix hardware does. `arithmetic` only converts the addend.
void multiply_in_blocks(MutableElements result, Elements a, Elements b,
                        const std::optional<Elements>& addend, ProductShape shape,
                        const Adder& adder, const Arithmetic& arithmetic);

}  // namespace tilecheck::cpu
