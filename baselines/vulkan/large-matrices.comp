// A 128x128x128 product at subgroup scope. Its sizes are multiples of a listed granularity, and below
// cooperativeMatrixFlexibleDimensionsMaxDimension (VUID 10166 and 10167), so it must compile.
//
// run: 128 1
// expected: 0x0
// NVIDIA 580.178.04: vkCreateComputePipelines gave VK_ERROR_UNKNOWN
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
layout(binding = 0) coherent buffer Output { uint result[]; };
layout(binding = 0) readonly buffer Input { uint words[]; };

void main() {
  const uint start = gl_SubgroupID * words[16384];
  coopmat<float16_t, gl_ScopeSubgroup, 128, 128, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, 128, 128, gl_MatrixUseB> b;
  coopMatLoad(a, words, start + words[256], words[68], gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, words, start + words[512], words[72], gl_CooperativeMatrixLayoutColumnMajor);
  coopMatStore(
      coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 128, 128, gl_MatrixUseAccumulator>(0.0)),
      result, start + words[65536], words[128], gl_CooperativeMatrixLayoutColumnMajor);
}
