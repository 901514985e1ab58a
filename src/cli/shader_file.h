#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/supervise.h"
#include "dxil/reader.h"

namespace tilecheck::cli {

struct CompilerOptions {
  std::optional<std::string> dxc;
  std::vector<std::string> flags;
};

struct ShaderFile {
  Bytes container;
  dxil::Module module;  // Its dialect is known too if the shader was compiled here.
};

// A DXIL container, or HLSL, which is compiled with debug information. Call it under `supervise`.
ShaderFile read_shader_file(const std::filesystem::path& file, std::string_view entry_point,
                            const CompilerOptions& compiler, dxil::Purpose purpose,
                            const EnterStage& enter);

}  // namespace tilecheck::cli
