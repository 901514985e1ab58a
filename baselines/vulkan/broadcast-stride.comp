// A broadcast leaves other values as they are. One word of a uniform buffer is broadcast to fill a
// matrix, and the next is another matrix's stride. The shader is right if it converts the first with
// integer arithmetic.
//
// NVIDIA 580.178.04: only row 0 of `work_f16` is written, as if the stride were 0
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 32
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view t0
#pragma tilecheck binding 2 view u0
#pragma tilecheck binding 3 view u1
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 32) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) uniform Block_Parameters_1 { uvec4 Parameters_1[4096]; };
layout(binding = 1) readonly buffer Block_in_f16_1_as_u32 { uint in_f16_1_as_u32[]; };
layout(binding = 2) ALIASED coherent buffer Block_work_f16_1_as_u32 { uint work_f16_1_as_u32[]; };
layout(binding = 3) ALIASED coherent buffer Block_out_f16_1_as_u32 { uint out_f16_1_as_u32[]; };

void main() [[maximally_reconverges]] {
  uint p_1 = Parameters_1[0].x;
  uint p_2_1 = Parameters_1[0].y;
  coopmat<float16_t, gl_ScopeSubgroup, 48, 48, gl_MatrixUseAccumulator> c_1 = coopmat<float16_t, gl_ScopeSubgroup, 48, 48, gl_MatrixUseAccumulator>(float16_t(subgroupBroadcastFirst(p_1)));
  coopmat<float16_t, gl_ScopeSubgroup, 48, 48, gl_MatrixUseA> a_1;
  coopMatLoad(a_1, in_f16_1_as_u32, 0u / 4u, 192u / 4u, gl_CooperativeMatrixLayoutColumnMajor);
  coopMatStore(a_1, work_f16_1_as_u32, 0u / 4u, p_2_1 / 4u, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(c_1, out_f16_1_as_u32, 0u / 4u, 192u / 4u, gl_CooperativeMatrixLayoutRowMajor);
}
