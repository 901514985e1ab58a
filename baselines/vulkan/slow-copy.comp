// A copy of one matrix, at a size that the driver lists. lavapipe makes straight-line code of it, and
// LLVM's time grows faster than that code. Most goes to scalarising masked loads and stores, which
// splits one long block again and again, and then to allocating registers.
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 32
#pragma tilecheck wave_size 8
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t1
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };
layout(binding = 2) readonly buffer Places { uint wave_step, a_start, stride; };

const uint kSide = 128;

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, kSide, kSide, gl_MatrixUseA> a;
  coopMatLoad(a, words, a_start, stride, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(a, result, wave_step * gl_SubgroupID, stride, gl_CooperativeMatrixLayoutColumnMajor);
}
