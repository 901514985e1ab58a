#pragma once

#include "program/program.h"

namespace tilecheck::program {

// Checks every id, operand count, type, shape, attribute and size limit, and throws InputError
// naming the first that is wrong. The CPU device relies on this for memory safety, so a program
// made from outside input must pass it.
void verify(const Program& program);

}  // namespace tilecheck::program
