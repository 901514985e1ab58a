// A copy of one matrix, at a size that the driver lists. lavapipe makes straight-line code of it, and
// LLVM's time grows faster than that code. Most goes to scalarising masked loads and stores, which
// splits one long block again and again, and then to allocating registers.
//
// run: 32 1
// expected: 0x0
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Block { uint words[]; };

const uint kSide = 128;

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, kSide, kSide, gl_MatrixUseA> a;
  coopMatLoad(a, words, words[256], words[64], gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(a, words, words[65536] * (gl_SubgroupID + 1u) / 2u, words[64], gl_CooperativeMatrixLayoutColumnMajor);
}
