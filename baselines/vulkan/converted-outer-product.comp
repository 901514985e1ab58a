// Seven threads each convert the result of a product to F16, and accumulate its outer product. It is
// only partly shrunk.
//
// NVIDIA 580.178.04, on an H200: every element of `gradients` is wrong, the first 551 for 276. The
// kernel passes if the shader converts with integer arithmetic.
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 7
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t0
#pragma tilecheck binding 3 view t1
#pragma tilecheck binding 4 view u1
#pragma tilecheck binding 5 view u2
#pragma tilecheck binding 6 view t2
#pragma tilecheck binding 7 view u3
#pragma tilecheck binding 8 view u4
#pragma tilecheck binding 9 view u5
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 7) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) uniform Block_Parameters_1 { uvec4 Parameters_1[4096]; };
layout(binding = 1) ALIASED coherent buffer Block_work_u8_1_as_u32 { uint work_u8_1_as_u32[]; };
layout(binding = 2) readonly buffer Block_in_u8_1_as_u32 { uint in_u8_1_as_u32[]; };
layout(binding = 3) readonly buffer Block_in_i32_1_as_u32 { uint in_i32_1_as_u32[]; };
layout(binding = 4) ALIASED coherent buffer Block_gradients_1_as_f16 { float16_t gradients_1_as_f16[]; };
layout(binding = 5) ALIASED coherent buffer Block_work_i32_1_as_u32 { uint work_i32_1_as_u32[]; };
layout(binding = 6) readonly buffer Block_the_indices_1_as_u32 { uint the_indices_1_as_u32[]; };
layout(binding = 7) ALIASED coherent buffer Block_out_u32_1_as_u32 { uint out_u32_1_as_u32[]; };
layout(binding = 8) ALIASED coherent buffer Block_out_u8_1_as_u32 { uint out_u8_1_as_u32[]; };
layout(binding = 9) ALIASED coherent buffer Block_out_i32_1_as_u32 { uint out_i32_1_as_u32[]; };
struct ThreadMatrix_ { uint handle; uint offset; uint stride; uint order; };
struct OuterProduct_8x8_ { float16_t a[8]; float16_t b[8]; };

void main() [[maximally_reconverges]] {
  uint p_1 = Parameters_1[0].x;
  uint p_2_1 = Parameters_1[0].y;
  ThreadMatrix_ w_1 = ThreadMatrix_(0u, ((p_1 * min(gl_LocalInvocationIndex, 1u)) % 3u) * 128u, 16u, 0u);
  uint v_1[2];
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) v_1[i_] = work_u8_1_as_u32[((gl_LocalInvocationIndex * 384u) + 128u) / 4u + i_];
  uint v_2_1[8];
  {
    coopvecNV<uint, 2> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) input_[i_] = v_1[i_];
    coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
    coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 8, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2_1[i_] = uint(product_[i_]);
  }
  uint v_2[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2[i_] = 0u;
  uint v_3_1[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_3_1[i_] = v_2_1[i_] + v_2[i_];
  uint v_4_1[2];
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) v_4_1[i_] = work_u8_1_as_u32[((gl_LocalInvocationIndex * 384u) + 128u) / 4u + i_];
  uint v_5_1[8];
  {
    coopvecNV<uint, 2> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) input_[i_] = v_4_1[i_];
    coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
    bool has_bias_ = false;
    has_bias_ = 256u % 16u == 0u;
    if (has_bias_) {
      coopVecMatMulAddNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, in_i32_1_as_u32, 256u, gl_ComponentTypeSignedInt32NV, 8, 8, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    } else {
      coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 8, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    }
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_5_1[i_] = uint(product_[i_]);
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_5_1[i_] += uint(int(in_i32_1_as_u32[256u / 4u + i_]));
    }
  }
  float16_t v_6_1[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_6_1[i_] = float16_t(int(v_2_1[i_]));
  OuterProduct_8x8_ g_1;
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) g_1.a[i_] = v_6_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) g_1.b[i_] = v_6_1[i_];
  {
    coopvecNV<float16_t, 8> a_;
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) a_[i_] = g_1.a[i_];
    coopvecNV<float16_t, 8> b_;
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) b_[i_] = g_1.b[i_];
    coopVecOuterProductAccumulateNV(a_, b_, gradients_1_as_f16, p_2_1, 0u, gl_CooperativeVectorMatrixLayoutTrainingOptimalNV, gl_ComponentTypeFloat16NV);
  }
  ThreadMatrix_ w_2_1 = ThreadMatrix_(0u, ((p_1 * min(gl_LocalInvocationIndex, 1u)) % 3u) * 128u, 16u, 0u);
  uint v_7_1[8];
  {
    coopvecNV<uint, 2> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) input_[i_] = v_1[i_];
    coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
    coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_2_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 8, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_7_1[i_] = uint(product_[i_]);
  }
  uint v_3 = (gl_LocalInvocationIndex * 384u) + (((gl_LocalInvocationIndex / 7u % 1u) % 3u) * 128u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) {
    atomicAdd(work_i32_1_as_u32[v_3 / 4u + i_], uint(int(v_7_1[i_])));
  }
  uint n_1 = the_indices_1_as_u32[1u];
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  uint v_4 = (gl_LocalInvocationIndex * 384u) + (((gl_LocalInvocationIndex / 7u % 1u) % 3u) * 128u);
  uint v_8_1[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_8_1[i_] = work_i32_1_as_u32[v_4 / 4u + i_];
  uint v_8_2[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_8_2[i_] = uint(min(int(v_7_1[i_]), int(v_7_1[i_])));
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  uint v_5 = (gl_LocalInvocationIndex * 384u) + (((min(n_1, 1u) + 2u) % 3u) * 128u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) {
    atomicAdd(work_i32_1_as_u32[v_5 / 4u + i_], uint(int(v_8_2[i_])));
  }
  uint n_2_1 = gl_WorkGroupID.x >> 1u;
  out_u32_1_as_u32[(gl_LocalInvocationIndex * 4u) / 4u] = n_2_1;
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) out_u8_1_as_u32[(gl_LocalInvocationIndex * 16u) / 4u + i_] = v_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[(gl_LocalInvocationIndex * 32u) / 4u + i_] = v_2_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[(256u + (gl_LocalInvocationIndex * 32u)) / 4u + i_] = v_3_1[i_];
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) out_u8_1_as_u32[(128u + (gl_LocalInvocationIndex * 16u)) / 4u + i_] = v_4_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[(512u + (gl_LocalInvocationIndex * 32u)) / 4u + i_] = v_5_1[i_];
}
