// A cooperative vector product needs no uniform control flow (SPV_NV_cooperative_vector). Every
// fourth thread here runs one. The others only copy eight words.
//
// NVIDIA 580.178.04, on an H200: the copies are wrong.
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 32
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view u0
#pragma tilecheck binding 1 view t1
#pragma tilecheck binding 2 view t0
#pragma tilecheck binding 3 view u1
#pragma tilecheck binding 4 view u2
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 32) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) ALIASED coherent buffer Block_work_u8_1_as_u32 { uint work_u8_1_as_u32[]; };
layout(binding = 1) readonly buffer Block_in_i32_1_as_u32 { uint in_i32_1_as_u32[]; };
layout(binding = 2) readonly buffer Block_weights_1_as_u32 { uint weights_1_as_u32[]; };
layout(binding = 3) ALIASED coherent buffer Block_out_i32_1_as_u32 { uint out_i32_1_as_u32[]; };
layout(binding = 4) ALIASED coherent buffer Block_work_i32_1_as_u32 { uint work_i32_1_as_u32[]; };
struct ThreadMatrix_ { uint handle; uint offset; uint stride; uint order; };

void main() [[maximally_reconverges]] {
  uint v_1 = ((gl_WorkGroupID.x * 32u) + gl_LocalInvocationIndex) * 384u;
  uint v_2[2];
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) v_2[i_] = work_u8_1_as_u32[(v_1 + 128u) / 4u + i_];
  if ((gl_LocalInvocationIndex % 4u) == 0u) {
    ThreadMatrix_ w_1 = ThreadMatrix_(1u, 128u, 0u, 2u);
    uint v_2_1[8];
    {
      coopvecNV<uint, 2> input_;
      [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) input_[i_] = v_2[i_];
      coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
      bool has_bias_ = false;
      has_bias_ = 0u % 16u == 0u;
      if (has_bias_) {
        coopVecMatMulAddNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, weights_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, in_i32_1_as_u32, 0u, gl_ComponentTypeSignedInt32NV, 8, 8, gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0u);
      } else {
        coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, weights_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 8, gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0u);
      }
      [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2_1[i_] = uint(product_[i_]);
      if (!has_bias_) {
        [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2_1[i_] += uint(int(in_i32_1_as_u32[0u / 4u + i_]));
      }
    }
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[(((gl_WorkGroupID.x * 32u) + gl_LocalInvocationIndex) * 32u) / 4u + i_] = v_2_1[i_];
  } else {
    uint v_3 = ((gl_WorkGroupID.x * 32u) + gl_LocalInvocationIndex) * 384u;
    uint v_3_1[8];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_3_1[i_] = work_i32_1_as_u32[(v_3 + 128u) / 4u + i_];
    uint v_4 = 2176u + (((gl_WorkGroupID.x * 32u) + gl_LocalInvocationIndex) * 32u);
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[v_4 / 4u + i_] = v_3_1[i_];
  }
}
