#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "support/random.h"

namespace tilecheck::random {

// A name must give one kernel with every C++ compiler. So no two arguments of a call, and no two
// operands of an operator, may both throw dice: their order is open.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint32_t below(std::size_t count) {
    return static_cast<std::uint32_t>(random_.below(count));
  }
  bool chance(std::uint32_t percent) { return below(100) < percent; }
  std::uint64_t bits() { return random_.bits(); }

  // There must be an item.
  template <typename Items>
  auto pick(const Items& items) {
    return *(std::begin(items) + below(std::size(items)));
  }
  template <typename Item>
  Item pick(std::initializer_list<Item> items) {
    return *(items.begin() + below(items.size()));
  }

  // It favours the last few, which makes chains, and values with several users.
  template <typename Items>
  auto pick_recent(const Items& items) {
    std::size_t back = 0;
    while (back < items.size() && chance(55)) ++back;
    return back < items.size() ? items[items.size() - 1 - back] : pick(items);
  }

 private:
  Random random_;
};

}  // namespace tilecheck::random
