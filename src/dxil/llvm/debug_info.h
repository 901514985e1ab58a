#pragma once

#include <string_view>

#include "dxil/llvm/values.h"

namespace llvm {
class DILocation;
class Function;
class Instruction;
}  // namespace llvm

// What -Zi tells of the source. It may be corrupt, and then it tells nothing.
namespace tilecheck::dxil {

// The instruction's innermost frame that is not in the LinAlg header. Null if it has none at all.
const llvm::DILocation* users_frame(const llvm::Instruction& instruction);
std::string_view file_name_of(const llvm::DILocation& location);

// Gives the values and local arrays of a function that was translated the name of the first
// variable of the user's that holds each.
void name_variables(const llvm::Function& function, ValueTable& values, program::Program& program);

}  // namespace tilecheck::dxil
