// A cooperative vector product needs no uniform control flow (SPV_NV_cooperative_vector). Here two
// stand in switches that only some threads of a wave enter. It is only partly shrunk.
//
// NVIDIA 580.178.04, on an H200: VK_ERROR_DEVICE_LOST
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 17
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t0
#pragma tilecheck binding 3 view u1
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 17) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) uniform Block_Parameters_1 { uvec4 Parameters_1[4096]; };
layout(binding = 1) ALIASED coherent buffer Block_work_f16_1_as_f16 { float16_t work_f16_1_as_f16[]; };
layout(binding = 2) readonly buffer Block_in_f16_1_as_f16 { float16_t in_f16_1_as_f16[]; };
layout(binding = 2) readonly buffer Block_in_f16_1_as_u32 { uint in_f16_1_as_u32[]; };
layout(binding = 3) ALIASED coherent buffer Block_out_f16_1_as_f16 { float16_t out_f16_1_as_f16[]; };
struct ThreadMatrix_ { uint handle; uint offset; uint stride; uint order; };
spirv_instruction(set = "GLSL.std.450", id = 79) float16_t NMin_f16_(float16_t a, float16_t b);

void main() [[maximally_reconverges]] {
  float16_t v_3_1[5];
  float16_t v_9_1[5];
  float16_t v_6_1[5];
  uint p_1 = Parameters_1[0].x;
  uint p_2_1 = Parameters_1[0].y;
  uint p_3_1 = Parameters_1[0].z;
  uint p_4_1 = Parameters_1[0].w;
  uint p_5_1 = Parameters_1[1].x;
  float16_t v_1[5];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_1[i_] = work_f16_1_as_f16[((gl_LocalInvocationIndex * 384u) + ((p_1 % 3u) * 128u)) / 2u + i_];
  uint v_2 = 128u + ((((p_2_1 + gl_LocalInvocationIndex) % 4u) * 4u) * 2u);
  float16_t v_2_1[5];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_2_1[i_] = in_f16_1_as_f16[v_2 / 2u + i_];
  ThreadMatrix_ w_1 = ThreadMatrix_(1u, 128u, 16u, 0u);
  float16_t v_3_2[5];
  {
    coopvecNV<float16_t, 5> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) input_[i_] = v_1[i_];
    coopvecNV<float16_t, 5> product_ = coopvecNV<float16_t, 5>(float16_t(0));
    coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_1.offset, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_3_2[i_] = product_[i_];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_3_2[i_] += v_1[i_];
  }
  uint v_3 = (p_3_1 < p_4_1) ? p_4_1 : (gl_LocalInvocationIndex / 17u % 1u);
  if (gl_LocalInvocationIndex <= v_3) {
    if ((p_4_1 % 4u) == 1u) {
    } else if ((p_4_1 % 4u) == 2u) {
    } else if ((p_4_1 % 4u) == 3u) {
      float16_t v_5_1[5];
      {
        coopvecNV<float16_t, 5> input_;
        [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) input_[i_] = in_f16_1_as_f16[((((gl_LocalInvocationIndex / 17u % 1u) % 4u) * 4u) * 2u) / 2u + i_];
        coopvecNV<float16_t, 5> product_ = coopvecNV<float16_t, 5>(float16_t(0));
        bool has_bias_ = false;
        has_bias_ = (p_3_1 * 128u) % 16u == 0u;
        if (has_bias_) {
          coopVecMatMulAddNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_1.offset, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, (p_3_1 * 128u), gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
        } else {
          coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_1.offset, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
        }
        [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_5_1[i_] = product_[i_];
        if (!has_bias_) {
          [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_5_1[i_] += in_f16_1_as_f16[(p_3_1 * 128u) / 2u + i_];
        }
      }
      [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(4608u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_5_1[i_];
    } else {
    }
    v_3_1 = v_3_2;
  } else {
    v_3_1 = v_2_1;
  }
  uint v_4 = (((gl_LocalInvocationIndex < 1u) ? 1u : p_3_1) % 3u) * 128u;
  ThreadMatrix_ w_2_1 = ThreadMatrix_(1u, v_4, 16u, 0u);
  float16_t v_6_2[5];
  {
    coopvecNV<float16_t, 5> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) input_[i_] = v_3_1[i_];
    coopvecNV<float16_t, 5> product_ = coopvecNV<float16_t, 5>(float16_t(0));
    coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_2_1.offset, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_6_2[i_] = product_[i_];
  }
  float16_t v_7_1[5];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_7_1[i_] = in_f16_1_as_f16[(p_3_1 * 128u) / 2u + i_];
  float16_t v_8_1[5];
  {
    coopvecNV<float16_t, 5> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) input_[i_] = v_7_1[i_];
    coopvecNV<float16_t, 5> product_ = coopvecNV<float16_t, 5>(float16_t(0));
    bool has_bias_ = false;
    has_bias_ = (p_3_1 * 128u) % 16u == 0u;
    if (has_bias_) {
      coopVecMatMulAddNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_2_1.offset, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, (p_3_1 * 128u), gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    } else {
      coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_2_1.offset, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16u);
    }
    [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_8_1[i_] = product_[i_];
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_8_1[i_] += v_7_1[i_];
    }
  }
  ThreadMatrix_ w_3_1 = ThreadMatrix_(1u, p_3_1 * 128u, p_5_1, 0u);
  if (((gl_LocalInvocationIndex / 17u % 1u) % 3u) != 1u) {
    float16_t v_9_2[5];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_9_2[i_] = NMin_f16_(v_8_1[i_], in_f16_1_as_f16[(((gl_LocalInvocationIndex + 2u) % 3u) * 128u) / 2u + i_]);
    uint v_5 = (p_2_1 * 128u) + (((gl_LocalInvocationIndex % 4u) * 4u) * 2u);
    float16_t v_10_1[5];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_10_1[i_] = in_f16_1_as_f16[v_5 / 2u + i_];
    precise float16_t v_6[5];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_6[i_] = v_9_2[i_] + v_10_1[i_];
    float16_t v_6_3[5];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_6_3[i_] = (gl_LocalInvocationIndex < 3u) ? v_6[i_] : v_10_1[i_];
    if ((gl_LocalInvocationIndex % 4u) == 2u) {
      v_9_1 = v_10_1;
    } else if ((gl_LocalInvocationIndex % 4u) == 3u) {
      float16_t v_11_1[5];
      {
        coopvecNV<float16_t, 5> input_;
        [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) input_[i_] = v_9_2[i_];
        coopvecNV<float16_t, 5> product_ = coopvecNV<float16_t, 5>(float16_t(0));
        bool has_bias_ = false;
        has_bias_ = 256u % 16u == 0u;
        if (has_bias_) {
          coopVecMatMulAddNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_3_1.offset, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, 256u, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, p_5_1);
        } else {
          coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_3_1.offset, gl_ComponentTypeFloat16NV, 5, 5, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, p_5_1);
        }
        [[unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_11_1[i_] = product_[i_];
        if (!has_bias_) {
          [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) v_11_1[i_] += in_f16_1_as_f16[256u / 2u + i_];
        }
      }
      [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(4992u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_11_1[i_];
      v_9_1 = v_9_2;
    } else {
      v_9_1 = v_9_2;
    }
    v_6_1 = v_6_3;
  } else {
    v_6_1 = v_6_2;
  }
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(5376u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(5760u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_6_2[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(6144u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_3_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(6528u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_6_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(6912u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_7_1[i_];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 5u; ++i_) out_f16_1_as_f16[(7296u + (gl_LocalInvocationIndex * 16u)) / 2u + i_] = v_8_1[i_];
}
