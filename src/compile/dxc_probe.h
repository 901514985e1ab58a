#pragma once

#include <string>
#include <string_view>

#include "spec/dialect.h"

// The small shaders that show which dialect a DXC has. Its version does not: builds of any age
// call themselves the same. They are judged by their listings, which needs no DXIL reader.
namespace tilecheck::compile {

// It compiles with the previews' header or with main's, as `spelling` says, and never with both.
std::string dialect_probe(Dialect spelling);

// Which of main's dialects a listing of that shader is in. Throws CompileError if it is in none.
Dialect dialect_of_listing(std::string_view listing);

// It compiles if the header keeps a matrix's bits in a group-shared array of any integers.
std::string integer_array_probe();

}  // namespace tilecheck::compile
