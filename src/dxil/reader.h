#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "program/program.h"
#include "support/bytes.h"

namespace tilecheck::dxil {

enum class Dialect : std::uint8_t { Main, Preview };

struct Module {
  program::Program program;  // Verified.
  std::string stage;         // "compute", "pixel", ...
  std::string shader_model;  // "6.10"
  std::string entry_point;
  std::string compiler;  // From llvm.ident, so only a hint.
  // Known only if an operation has an operand list that just one dialect has.
  std::optional<Dialect> dialect;
};

enum class Purpose : std::uint8_t {
  Execute,
  // Takes any stage and any operation. The program has the resources, the sizes and every LinAlg
  // instruction, but cannot be run.
  Inspect,
};

bool is_container(ByteSpan bytes);

// Throws InputError for a corrupt container and Unavailable for a shader that uses something
// unsupported, both starting with `file_name`. LLVM's reader is not hardened and may still crash,
// so read outside input in a worker process.
Module read_container(ByteSpan container, std::string_view file_name,
                      Purpose purpose = Purpose::Execute);

}  // namespace tilecheck::dxil
