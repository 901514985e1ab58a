#include "devices/vulkan/pipelines.h"

#include "compile/dxc.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

// A software driver holds megabytes for each.
constexpr std::size_t kMostPipelines = 64;

Pipeline lay_out(const Context& context, const glsl::Signature& signature) {
  const Api& api = context.api();
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(signature.descriptors.size());
  for (std::uint32_t i = 0; i < signature.descriptors.size(); ++i) {
    bindings.push_back(
        {i, descriptor_type(signature.descriptors[i]), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  Pipeline result;
  result.bindings = context.create("vkCreateDescriptorSetLayout", api.CreateDescriptorSetLayout,
                                   api.DestroyDescriptorSetLayout,
                                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                    .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                    .pBindings = bindings.data()});
  VkDescriptorSetLayout set = result.bindings.get();
  result.layout =
      context.create("vkCreatePipelineLayout", api.CreatePipelineLayout, api.DestroyPipelineLayout,
                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                      .setLayoutCount = 1,
                      .pSetLayouts = &set});
  return result;
}

}  // namespace

std::vector<std::uint32_t> spirv_of(const std::string& glsl,
                                    const compile::FloatControls& controls) {
  const InStage stage(Stage::Glslang);
  try {
    return compile::compile_glsl(glsl, controls);
  } catch (const compile::CompileError& error) {
    throw job::DeviceFailure(Stage::Glslang, error.what());
  }
}

Pipeline Pipelines::build(const glsl::Shader& shader) const {
  const Api& api = context_.api();
  const glsl::Signature& signature = shader.signature;
  const std::vector<std::uint32_t> spirv = spirv_of(shader.text, controls_);
  const InStage stage(Stage::Pipeline);
  const auto module =
      context_.create("vkCreateShaderModule", api.CreateShaderModule, api.DestroyShaderModule,
                      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                       .codeSize = spirv.size() * sizeof(std::uint32_t),
                       .pCode = spirv.data()});
  Pipeline result = lay_out(context_, signature);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave_size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = signature.wave_size};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = context_.adapter().has_one_wave_size() ? nullptr : &wave_size,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = result.layout.get()};
  if (signature.group_size % signature.wave_size == 0) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  VkPipeline pipeline = nullptr;
  const VkResult outcome =
      api.CreateComputePipelines(context_.device(), nullptr, 1, &info, nullptr, &pipeline);
  result.pipeline = context_.own(pipeline, api.DestroyPipeline);
  // A pipeline that drew a message is not kept, so the next case to use it hears the message too.
  instance_.check_messages();
  check(outcome, "vkCreateComputePipelines", Stage::Pipeline);
  return result;
}

std::shared_ptr<const Pipeline> Pipelines::get(const glsl::Shader& shader) {
  std::string key = std::to_string(shader.signature.wave_size) + shader.text;
  if (const auto found = by_text_.find(key); found != by_text_.end()) return found->second;
  auto pipeline = std::make_shared<const Pipeline>(build(shader));
  if (by_text_.size() == kMostPipelines) by_text_.clear();
  by_text_.emplace(std::move(key), pipeline);
  return pipeline;
}

}  // namespace tilecheck::vulkan
