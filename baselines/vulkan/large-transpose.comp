// A 128x1024 matrix at workgroup scope, loaded by rows and stored by columns. Its sizes are multiples
// of a listed granularity, and within cooperativeMatrixFlexibleDimensionsMaxDimension (VUID 10166
// and 10167), so it must compile.
//
// NVIDIA 580.178.04: vkCreateComputePipelines gave VK_ERROR_UNKNOWN
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 64
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t1
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };
layout(binding = 2) readonly buffer Places { uint a_start, a_stride, result_start, result_stride; };

void main() {
  coopmat<int8_t, gl_ScopeWorkgroup, 128, 1024, gl_MatrixUseA> a;
  coopMatLoad(a, words, a_start, a_stride, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(a, result, result_start, result_stride, gl_CooperativeMatrixLayoutColumnMajor);
}
