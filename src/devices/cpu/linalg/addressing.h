#pragma once

#include <cstdint>

#include "devices/cpu/choices.h"
#include "devices/cpu/linalg/operands.h"

// Where each element of a matrix is in memory.
namespace tilecheck::cpu {

// The bytes that a matrix covers from its place's offset on: `count` runs, `stride` apart.
struct Runs {
  std::uint32_t count = 1;
  std::uint64_t bytes = 0;
  std::uint64_t stride = 0;

  std::uint64_t extent() const { return (count - 1) * stride + bytes; }
};

// An optimal layout is a permutation of the elements, so it is one run with no padding.
Runs runs_of(Shape shape, const Place& place);

// Both move elements of the stored type, which `elements` holds in row order. What is out of
// bounds reads as zero and is not written.
void read_elements(std::uint8_t* elements, Shape shape, const Place& place, const Choices& choices);
void write_elements(const std::uint8_t* elements, Shape shape, const Place& place,
                    const Choices& choices);

// Moves a matrix from one layout to another with no copy between, as it may be very large. Does
// nothing and gives false unless both places are in bounds and no two elements share their bytes.
bool copy_between(Shape shape, const Place& destination, const Place& source,
                  const Choices& choices);

}  // namespace tilecheck::cpu
