#include "devices/vulkan/glsl_file.h"

#include <fmt/core.h>

#include <map>
#include <span>

#include "compile/dxc.h"
#include "support/error.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

// SPIR-V's numbers.
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kOpConstant = 43;
constexpr std::uint32_t kOpSpecConstant = 50;
constexpr std::uint32_t kOpVariable = 59;
constexpr std::uint32_t kOpDecorate = 71;
constexpr std::uint32_t kOpExecutionModeId = 331;
constexpr std::uint32_t kLocalSizeId = 38;
constexpr std::uint32_t kBinding = 33;
constexpr std::uint32_t kDescriptorSet = 34;
constexpr std::uint32_t kUniformConstant = 0;
constexpr std::uint32_t kUniform = 2;
constexpr std::uint32_t kPushConstant = 9;

using Words = std::span<const std::uint32_t>;

void check_decoration(Words words, const glsl::Signature& signature) {
  if (words[2] == kDescriptorSet && words[3] != 0) {
    throw InputError("the GLSL may use only descriptor set 0");
  }
  if (words[2] == kBinding && words[3] >= signature.descriptors.size()) {
    throw InputError(fmt::format(
        "the GLSL uses binding {0}, and has no line like `#pragma tilecheck binding {0} view u0`",
        words[3]));
  }
}

void check_module(Words module, const glsl::Signature& signature) {
  std::map<std::uint32_t, std::uint32_t> constants;
  Words sides;
  for (Words rest = module.subspan(kHeaderWords); !rest.empty();
       rest = rest.subspan(rest[0] >> 16)) {
    const std::uint32_t op = rest[0] & 0xffff;
    if (op == kOpDecorate) check_decoration(rest, signature);
    if (op == kOpExecutionModeId && rest[2] == kLocalSizeId) sides = rest.subspan(3, 3);
    if (op == kOpConstant || op == kOpSpecConstant) constants[rest[2]] = rest[3];
    if (op == kOpVariable &&
        (rest[3] == kUniformConstant || rest[3] == kUniform || rest[3] == kPushConstant)) {
      throw InputError("the GLSL may use storage buffers, but no uniforms or push constants");
    }
  }
  if (sides.empty() || constants[sides[0]] != signature.group_size || constants[sides[1]] != 1 ||
      constants[sides[2]] != 1) {
    throw InputError(
        fmt::format("`#pragma tilecheck threads {0}` needs `layout(local_size_x = {0}) in;`",
                    signature.group_size));
  }
}

}  // namespace

void check_file(const glsl::Shader& shader, const compile::FloatControls& controls) try {
  const InStage stage(Stage::Glslang);
  check_module(compile::compile_glsl(shader.text, controls), shader.signature);
} catch (const compile::CompileError& error) {
  throw InputError(fmt::format("glslang did not compile the GLSL:\n{}", error.what()));
}

}  // namespace tilecheck::vulkan
