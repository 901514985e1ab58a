// A 128x128x128 product at subgroup scope. Its sizes are multiples of a listed granularity, and below
// cooperativeMatrixFlexibleDimensionsMaxDimension (VUID 10166 and 10167), so it must compile.
//
// NVIDIA 580.178.04: vkCreateComputePipelines gave VK_ERROR_UNKNOWN
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 128
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t1
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };
layout(binding = 2) readonly buffer Places { uint wave_step, a_start, a_stride, b_start, b_stride, result_start, result_stride; };

void main() {
  const uint start = gl_SubgroupID * wave_step;
  coopmat<float16_t, gl_ScopeSubgroup, 128, 128, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, 128, 128, gl_MatrixUseB> b;
  coopMatLoad(a, words, start + a_start, a_stride, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, words, start + b_start, b_stride, gl_CooperativeMatrixLayoutColumnMajor);
  coopMatStore(
      coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 128, 128, gl_MatrixUseAccumulator>(0.0)),
      result, start + result_start, result_stride, gl_CooperativeMatrixLayoutColumnMajor);
}
