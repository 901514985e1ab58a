#include "devices/cpu/matrix_unit.h"

#include <algorithm>

namespace tilecheck::cpu {

const MatrixUnit* unit_for(std::span<const MatrixUnit> units, const ProductUse& use) {
  const auto has = [](const auto& list, auto item) { return std::ranges::count(list, item) != 0; };
  for (const MatrixUnit& unit : units) {
    if (has(unit.products, use.kind) && has(unit.a, use.types.a) && has(unit.b, use.types.b) &&
        has(unit.result, use.types.accumulator) &&
        (unit.wave_sizes.empty() || has(unit.wave_sizes, use.wave_size))) {
      return &unit;
    }
  }
  return nullptr;
}

}  // namespace tilecheck::cpu
