#include "dxil/reader.h"

#include <fmt/core.h>

#include "dxil/container.h"
#include "dxil/llvm/bitcode.h"
#include "dxil/promote.h"
#include "dxil/prune.h"
#include "program/verify.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

template <typename Read>
auto in_file(std::string_view file_name, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("{}: {}", file_name, error.what()));
  }
}

}  // namespace

std::optional<std::string> hash_mismatch(ByteSpan container, std::string_view file_name) {
  const auto hashed = in_file(file_name, [&] { return parse_container(container).hashed; });
  if (!hashed || matches_its_hash(*hashed)) return std::nullopt;
  return fmt::format(
      "{}: offset {}: the bitcode does not match the container's hash, so it was edited or damaged "
      "after it was compiled",
      file_name, hashed->bitcode.file_offset);
}

Module read_container(ByteSpan container, std::string_view file_name, Purpose purpose) {
  return in_file(file_name, [&] {
    Module module = read_bitcode(parse_container(container), purpose);
    promote_variables(module.program);
    prune(module.program);
    program::verify(module.program);
    return module;
  });
}

}  // namespace tilecheck::dxil
