#pragma once

#include <optional>
#include <string>

#include "program/program.h"

namespace tilecheck::cpu {

// The type that a matrix's elements have in an array, which is also the unit of offset and stride.
ComponentType group_shared_type(GroupSharedRules rules, program::Scalar array,
                                ComponentType matrix);

// Says which rules were used, if the program means something else under the others.
std::optional<std::string> group_shared_note(const program::Program& program,
                                             GroupSharedRules rules);

}  // namespace tilecheck::cpu
