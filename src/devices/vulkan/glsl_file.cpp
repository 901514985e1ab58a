#include "devices/vulkan/glsl_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <glslang/SPIRV/spirv.hpp11>
#include <map>
#include <span>

#include "compile/dxc.h"
#include "support/error.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

using Words = std::span<const std::uint32_t>;

constexpr std::size_t kHeaderWords = 5;

struct OptionalExtension {
  std::string_view of_spirv;
  std::string_view of_vulkan;
};

constexpr OptionalExtension kOptionalExtensions[] = {
    {"SPV_NV_cooperative_vector", VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME},
    {"SPV_NV_cooperative_matrix2", VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME},
    {"SPV_KHR_bfloat16", VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME},
    {"SPV_EXT_float8", VK_EXT_SHADER_FLOAT8_EXTENSION_NAME},
    {"SPV_EXT_shader_atomic_float_add", VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME},
    {"SPV_EXT_shader_atomic_float16_add", VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME},
    {"SPV_NV_shader_atomic_fp16_vector", VK_NV_SHADER_ATOMIC_FLOAT16_VECTOR_EXTENSION_NAME},
};

ComponentType integer_type(Words type) {
  using enum ComponentType;
  const bool is_signed = type[3] != 0;
  switch (type[2]) {
    case 8: return is_signed ? I8 : U8;
    case 16: return is_signed ? I16 : U16;
    case 32: return is_signed ? I32 : U32;
    default: return is_signed ? I64 : U64;
  }
}

ComponentType float_type(Words type) {
  using enum ComponentType;
  if (type.size() == 3) return type[2] == 16 ? F16 : (type[2] == 32 ? F32 : F64);
  const auto encoding = static_cast<spv::FPEncoding>(type[3]);
  if (encoding == spv::FPEncoding::BFloat16KHR) return BFloat16;
  return encoding == spv::FPEncoding::Float8E4M3EXT ? E4M3FN : E5M2;
}

// Takes a module's instructions in order. Each starts with the word of its opcode.
class ModuleCheck {
 public:
  ModuleCheck(const glsl::Signature& signature, const Adapter& adapter, const glsl::Target& target)
      : signature_(signature), adapter_(adapter), target_(target) {}

  void take(Words words) {
    switch (static_cast<spv::Op>(words[0] & spv::OpCodeMask)) {
      case spv::Op::OpExtension: return extension(reinterpret_cast<const char*>(&words[1]));
      case spv::Op::OpExecutionMode:
      case spv::Op::OpExecutionModeId: return mode(words);
      case spv::Op::OpDecorate: return decoration(words);
      case spv::Op::OpVariable: return variable(words);
      case spv::Op::OpTypeCooperativeMatrixKHR: return matrix(words);
      case spv::Op::OpTypeInt: components_[words[1]] = integer_type(words); break;
      case spv::Op::OpTypeFloat: components_[words[1]] = float_type(words); break;
      case spv::Op::OpConstant:
      case spv::Op::OpSpecConstant: constants_[words[2]] = words[3]; break;
      default: break;
    }
  }

 private:
  void extension(std::string_view name) const {
    for (const auto& [of_spirv, of_vulkan] : kOptionalExtensions) {
      if (of_spirv == name && std::ranges::count(adapter_.extensions(), of_vulkan) == 0) {
        throw job::Declined(fmt::format("the driver lacks {}", of_vulkan));
      }
    }
  }

  void mode(Words words) const {
    const auto kind = static_cast<spv::ExecutionMode>(words[2]);
    const bool differs =
        kind == spv::ExecutionMode::LocalSize &&
        !std::ranges::equal(words.subspan(3), std::array{signature_.group_size, 1U, 1U});
    if (!differs && kind != spv::ExecutionMode::LocalSizeId) return;
    throw InputError(
        fmt::format("`#pragma tilecheck threads {0}` needs `layout(local_size_x = {0}) in;`",
                    signature_.group_size));
  }

  void decoration(Words words) {
    const auto kind = static_cast<spv::Decoration>(words[2]);
    if (kind == spv::Decoration::DescriptorSet && words[3] != 0) {
      throw InputError("the GLSL may use only descriptor set 0");
    }
    if (kind != spv::Decoration::Binding) return;
    bindings_[words[1]] = words[3];
    if (words[3] >= signature_.descriptors.size()) {
      throw InputError(fmt::format(
          "the GLSL uses binding {0}, and has no line like `#pragma tilecheck binding {0} view u0`",
          words[3]));
    }
  }

  void variable(Words words) const {
    using enum spv::StorageClass;
    const auto storage = static_cast<spv::StorageClass>(words[3]);
    if (storage == UniformConstant || storage == PushConstant) {
      throw InputError("the GLSL may use buffers, but no images or push constants");
    }
    const auto binding = bindings_.find(words[2]);
    if (binding == bindings_.end()) return;
    const glsl::Descriptor& descriptor = signature_.descriptors[binding->second];
    if (is_uniform(descriptor) == (storage == Uniform)) return;
    throw InputError(fmt::format("binding {} is the {}, so the GLSL must declare it with `{}`",
                                 binding->second, describe(descriptor),
                                 is_uniform(descriptor) ? "uniform" : "buffer"));
  }

  void matrix(Words words) const {
    const Words numbers = words.subspan(3);
    // A size that is computed from specialisation constants is not known here.
    if (!std::ranges::all_of(numbers, [&](std::uint32_t id) { return constants_.contains(id); })) {
      return;
    }
    constexpr std::array kUses = {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator};
    const auto scope = static_cast<spv::Scope>(constants_.at(numbers[0]));
    const MatrixType type{
        components_.at(words[2]),
        {constants_.at(numbers[1]), constants_.at(numbers[2])},
        kUses.at(constants_.at(numbers[3])),
        scope == spv::Scope::Subgroup ? MatrixScope::Wave : MatrixScope::ThreadGroup};
    if (!target_.has_matrix(type, signature_.group_size)) {
      throw job::Declined(fmt::format("the driver lists no {}", describe(type)));
    }
  }

  const glsl::Signature& signature_;
  const Adapter& adapter_;
  const glsl::Target& target_;
  // These three are by id.
  std::map<std::uint32_t, std::uint32_t> bindings_;
  std::map<std::uint32_t, ComponentType> components_;
  std::map<std::uint32_t, std::uint32_t> constants_;
};

}  // namespace

void check_file(const glsl::Shader& shader, const Adapter& adapter, const Offer& offer) try {
  const InStage stage(Stage::Glslang);
  const std::vector<std::uint32_t> module =
      compile::compile_glsl(shader.text, offer.float_controls);
  ModuleCheck check(shader.signature, adapter, offer.target);
  for (Words rest = Words(module).subspan(kHeaderWords); !rest.empty();) {
    const std::uint32_t length = rest[0] >> spv::WordCountShift;
    check.take(rest.first(length));
    rest = rest.subspan(length);
  }
} catch (const compile::CompileError& error) {
  throw InputError(fmt::format("glslang did not compile the GLSL:\n{}", error.what()));
}

}  // namespace tilecheck::vulkan
