#pragma once

#include "dxil/intrinsics.h"
#include "dxil/llvm/values.h"

namespace llvm {
class Function;
}

namespace tilecheck::dxil {

// Appends the function's reachable blocks to the shader's program.
void translate_function(const llvm::Function& function, Shader& shader, Emitter& out,
                        ValueTable& values, Purpose purpose);

// Whether the function calls an operation that reads other lanes of a quad.
bool uses_quads(const llvm::Function& function);

}  // namespace tilecheck::dxil
