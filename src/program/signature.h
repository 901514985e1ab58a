#pragma once

#include <string>
#include <string_view>

#include "program/program.h"

namespace tilecheck::program {

// "f32", "8 x f16", "Matrix<F16, 16, 8, A, Wave>"
std::string describe(const Type& type);

// Throws InputError, naming the op and the rule, unless the instruction has the operands, result
// and attribute that its op takes. Its value ids must be valid.
void check_signature(const Program& program, const Instruction& instruction);

}  // namespace tilecheck::program
