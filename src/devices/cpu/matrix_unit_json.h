#pragma once

#include <string>
#include <vector>

#include "devices/cpu/matrix_unit.h"
#include "support/json.h"

namespace tilecheck::cpu {

// In the order of the enumerators.
inline const std::vector<std::string> kRoundingWords = {"nearest_even", "toward_zero"};
inline const std::vector<std::string> kSubnormalWords = {"keep", "flush"};
inline const std::vector<std::string> kVectorOperandWords = {"kept", "narrowed"};

// Throws InputError.
MatrixUnit read_unit(const json::Node& node);
json::Json to_json(const MatrixUnit& unit);

}  // namespace tilecheck::cpu
