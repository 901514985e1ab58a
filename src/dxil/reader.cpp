#include "dxil/reader.h"

#include <fmt/core.h>

#include "dxil/container.h"
#include "dxil/llvm/bitcode.h"
#include "dxil/prune.h"
#include "program/verify.h"
#include "support/error.h"

namespace tilecheck::dxil {

Module read_container(ByteSpan container, std::string_view file_name, Purpose purpose) {
  try {
    Module module = read_bitcode(parse_container(container), purpose);
    prune(module.program);
    program::verify(module.program);
    return module;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("{}: {}", file_name, error.what()));
  }
}

}  // namespace tilecheck::dxil
