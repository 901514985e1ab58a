// A 128x1024 matrix at workgroup scope, loaded by rows and stored by columns. Its sizes are multiples
// of a listed granularity, and within cooperativeMatrixFlexibleDimensionsMaxDimension (VUID 10166
// and 10167), so it must compile.
//
// run: 64 1
// expected: 0x0
// NVIDIA 580.178.04: vkCreateComputePipelines gave VK_ERROR_UNKNOWN
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Output { uint result[]; };
layout(binding = 0) readonly buffer Input { uint words[]; };

void main() {
  coopmat<int8_t, gl_ScopeWorkgroup, 128, 1024, gl_MatrixUseA> a;
  coopMatLoad(a, words, words[1024], words[256], gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(a, result, words[65536], words[32], gl_CooperativeMatrixLayoutColumnMajor);
}
