// A copy of a matrix at a size that the driver lists, loaded by rows and stored by columns, with a
// barrier between (SPV_KHR_cooperative_matrix). It is right without the barrier, or with a constant stride.
//
// NVIDIA 580.178.04: most elements of rows 8 to 15 are zeros, or are not written
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 64
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view u0
#pragma tilecheck binding 1 view u1
#pragma tilecheck binding 2 view b0
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Input { uint words[]; };
layout(binding = 1) coherent buffer Output { uint result[]; };
layout(binding = 2) uniform Constants { uint stride; };

void main() {
  const uint start = gl_SubgroupID * 16384u;
  coopmat<uint8_t, gl_ScopeSubgroup, 128, 128, gl_MatrixUseA> a;
  coopMatLoad(a, words, start / 4u, stride / 4u, gl_CooperativeMatrixLayoutRowMajor);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  coopMatStore(a, result, start / 4u, stride / 4u, gl_CooperativeMatrixLayoutColumnMajor);
}
