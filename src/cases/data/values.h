#pragma once

#include <cstdint>
#include <vector>

#include "oracle/matrix.h"
#include "support/random.h"

// Data that can expose a fault: it differs from place to place, and has no symmetry.
namespace tilecheck::cases {

// The type holds every whole number from 0 to this, and their negatives if it has a sign.
std::uint64_t whole_limit(ComponentType type);

// Whole numbers from `low` to `high`, which the type must hold.
oracle::Matrix whole_numbers(Random& random, ComponentType type, Shape shape, std::int64_t low,
                             std::int64_t high);

// For data that is only moved: every bit varies, and no element is zero, subnormal, infinite or
// NaN. Elements are all different, as far as the type has enough values.
oracle::Matrix distinct_values(Random& random, ComponentType type, Shape shape);

// A start and addends whose sum is exact in every order. An addend is never zero, and at each
// element they differ as far as the type has room, so a lost and a doubled one do not cancel.
struct Accumulation {
  oracle::Matrix start;
  std::vector<oracle::Matrix> addends;
};

// Throws CaseError if the type cannot count to `count`.
Accumulation accumulation(Random& random, ComponentType type, Shape shape, std::uint32_t count);

// Like trained weights and activations: bell-shaped around `mean`, with full significands.
oracle::Matrix bell_shaped(Random& random, ComponentType type, Shape shape, double mean,
                           double deviation);

// 0 to count - 1, in a random order.
std::vector<std::uint32_t> shuffled(Random& random, std::uint32_t count);

}  // namespace tilecheck::cases
