#include "cli/shader_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/memory_limit.h"
#include "compile/dxc.h"
#include "pipeline/limits.h"
#include "support/error.h"
#include "support/files.h"

namespace tilecheck::cli {
namespace {

// A damaged container must not be handed to the compiler as if it were HLSL.
bool is_source(const std::filesystem::path& file, const Bytes& content) {
  if (dxil::is_container(content)) return false;
  if (file.extension() == ".hlsl") return true;
  constexpr std::uint32_t kSpirvMagic = 0x07230203;
  if (content.size() >= 4 && read_unaligned<std::uint32_t>(content.data()) == kSpirvMagic) {
    throw Unavailable(fmt::format("{} is SPIR-V; give DXIL or HLSL", file.string()));
  }
  const bool binary_name = file.extension() == ".dxil" || file.extension() == ".cso";
  return !binary_name && !content.empty() &&
         std::find(content.begin(), content.end(), 0) == content.end();
}

}  // namespace

ShaderFile read_shader_file(const std::filesystem::path& file, std::string_view entry_point,
                            const CompilerOptions& compiler, dxil::Purpose purpose,
                            const EnterStage& enter) {
  enter(Stage::Reading, "reading " + file.string());
  ShaderFile shader{.container = read_file(file, pipeline::kMaxShaderBytes)};
  std::optional<Dialect> dialect;
  if (is_source(file, shader.container)) {
    enter(Stage::Compiling, "compiling " + file.string());
    const compile::Dxc dxc = compile::find_dxc(compiler.dxc);
    try {
      shader.container = compile::compile_file(dxc, file, entry_point, compiler.flags);
    } catch (const compile::CompileError& error) {
      throw InputError(fmt::format("DXC did not compile {}:\n{}", file.string(), error.what()));
    }
    dialect = dxc.dialect;
    enter(Stage::Reading, "reading the DXIL of " + file.string());
  } else if (!compiler.flags.empty() && dxil::is_container(shader.container)) {
    throw InputError(fmt::format("{} is already compiled, so '{}' cannot be passed to DXC",
                                 file.string(), compiler.flags.front()));
  }
  if (const auto warning = dxil::hash_mismatch(shader.container, file.string())) {
    fmt::print(stderr, "warning: {}\n", *warning);
  }
  // LLVM's reader believes the counts that it finds, and would fill the machine's memory.
  const MemoryLimit limit((1ULL << 30) + 256 * shader.container.size());
  shader.module = dxil::read_container(shader.container, file.string(), purpose);
  if (!shader.module.dialect) shader.module.dialect = dialect;
  return shader;
}

}  // namespace tilecheck::cli
