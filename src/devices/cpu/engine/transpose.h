#pragma once

#include <cstdint>
#include <span>

#include "devices/cpu/engine/code.h"

// In memory a thread's vector is consecutive, and in a register each element's lanes are.
namespace tilecheck::cpu {

// Whether such a register is made of whole 16-byte squares, which these functions need.
bool transposes_whole(RegisterShape shape, std::uint32_t lanes);

void gather_vectors(std::uint8_t* lanes, std::span<std::uint8_t* const> vectors,
                    RegisterShape shape);
void scatter_vectors(const std::uint8_t* lanes, std::span<std::uint8_t* const> vectors,
                     RegisterShape shape);

}  // namespace tilecheck::cpu
