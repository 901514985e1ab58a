// A copy of a matrix at a size that the driver lists, loaded by columns and stored by rows. The places
// come from a uniform buffer. With the same values in a storage buffer or push constants it is right.
//
// NVIDIA 580.178.04: only the first row is stored in its place
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 64
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view b0
#extension GL_EXT_bfloat16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) coherent buffer Output { uint result[]; };
layout(binding = 2) uniform Places { uint a_start, a_stride, result_start, result_stride; };

void main() {
  coopmat<bfloat16_t, gl_ScopeWorkgroup, 128, 128, gl_MatrixUseA> a;
  coopMatLoad(a, words, a_start / 4u, a_stride / 4u, gl_CooperativeMatrixLayoutColumnMajor);
  coopMatStore(a, result, result_start / 4u, result_stride / 4u, gl_CooperativeMatrixLayoutRowMajor);
}
