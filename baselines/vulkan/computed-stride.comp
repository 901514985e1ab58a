// MatrixStride need not be a constant (SPV_NV_cooperative_vector). Forty threads compute one that is
// 16 in each. The shader is right with a constant 16, and with plain loops in the products' place.
//
// NVIDIA 580.178.04: the shader does not end, and the GPU then cannot draw (docs/vulkan.md)
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 40
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view t0
#pragma tilecheck binding 2 view t1
#pragma tilecheck binding 3 view u0
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 40) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) uniform Block_Parameters_1 { uvec4 Parameters_1[4096]; };
layout(binding = 1) readonly buffer Block_in_u8_1_as_u32 { uint in_u8_1_as_u32[]; };
layout(binding = 2) readonly buffer Block_in_i32_1_as_u32 { uint in_i32_1_as_u32[]; };
layout(binding = 3) ALIASED coherent buffer Block_out_i32_1_as_u32 { uint out_i32_1_as_u32[]; };
struct ThreadMatrix_ { uint handle; uint offset; uint stride; uint order; };

uint8_t i32_to_u8_(int x) {
  const int low = int(0l), high = int(255l);
  return uint8_t(clamp(x, low, high));
}

int u8_to_i32_(uint8_t x) {
  const uint8_t low = uint8_t(0l), high = uint8_t(255l);
  return int(clamp(x, low, high));
}

void main() [[maximally_reconverges]] {
  uint p_1 = Parameters_1[0].x;
  uint p_2_1 = Parameters_1[0].y;
  uint p_3_1 = Parameters_1[0].z;
  uint v_1 = ((gl_LocalInvocationIndex / 40u % 1u) * 2u) + (gl_LocalInvocationIndex / 20u % 2u);
  bool v_2 = (((v_1 * 20u) + (gl_LocalInvocationIndex % 20u)) & 1u) == 1u;
  ThreadMatrix_ w_1 = ThreadMatrix_(0u, ((gl_LocalInvocationIndex / 40u % 1u) % 3u) * 128u, (v_2 && (gl_LocalInvocationIndex < 1u)) ? 32u : 16u, 1u);
  uint v_3 = in_u8_1_as_u32[(((gl_LocalInvocationIndex / 40u % 1u) % 3u) * 128u) / 4u];
  uint v_2_1[8];
  {
    coopvecNV<uint, 1> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 1u; ++i_) input_[i_] = v_3;
    coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
    bool has_bias_ = false;
    has_bias_ = (p_1 * 128u) % 16u == 0u;
    if (has_bias_) {
      coopVecMatMulAddNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, in_i32_1_as_u32, (p_1 * 128u), gl_ComponentTypeSignedInt32NV, 8, 4, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, ((v_2 && (gl_LocalInvocationIndex < 1u)) ? 32u : 16u));
    } else {
      coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 4, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, ((v_2 && (gl_LocalInvocationIndex < 1u)) ? 32u : 16u));
    }
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2_1[i_] = uint(product_[i_]);
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_2_1[i_] += uint(int(in_i32_1_as_u32[(p_1 * 128u) / 4u + i_]));
    }
  }
  uint v_4 = (p_1 * 128u) + (((((gl_LocalInvocationIndex % 20u) ^ 2u) % 4u) * 4u) * 4u);
  uint v_5 = ((gl_LocalInvocationIndex / 40u % 1u) * 2u) + (gl_LocalInvocationIndex / 20u % 2u);
  uint v_6 = p_2_1 << (uint(((v_5 * 20u) + (gl_LocalInvocationIndex % 20u)) & 3u) & 31u);
  uint v_7 = (p_3_1 * (gl_LocalInvocationIndex / 40u % 1u)) % 4u;
  uint v_8 = (p_3_1 * (gl_LocalInvocationIndex / 40u % 1u)) % 4u;
  uint v_3_1[8];
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_3_1[i_] = ((gl_LocalInvocationIndex / 20u % 2u) <= v_6) ? (v_2_1[i_] + v_7) : v_8;
  uint n_1 = (gl_LocalInvocationIndex | p_3_1) >> 1u;
  uint v_4_1[2];
  [[unroll]] for (uint i_ = 0u; i_ < 2u; ++i_) v_4_1[i_] = 0u;
  [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_4_1[i_ / 4u] |= uint(uint8_t(i32_to_u8_(int(v_3_1[i_])))) << i_ % 4u * 8u;
  uint v_5_1[8];
  {
    coopvecNV<uint, 1> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 1u; ++i_) input_[i_] = v_3;
    coopvecNV<int, 8> product_ = coopvecNV<int, 8>(int(0));
    bool has_bias_ = false;
    has_bias_ = (p_1 * 128u) % 16u == 0u;
    if (has_bias_) {
      coopVecMatMulAddNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, in_i32_1_as_u32, (p_1 * 128u), gl_ComponentTypeSignedInt32NV, 8, 4, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, ((v_2 && (gl_LocalInvocationIndex < 1u)) ? 32u : 16u));
    } else {
      coopVecMatMulNV(product_, input_, gl_ComponentTypeUnsignedInt8PackedNV, in_u8_1_as_u32, w_1.offset, gl_ComponentTypeUnsignedInt8NV, 8, 4, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, ((v_2 && (gl_LocalInvocationIndex < 1u)) ? 32u : 16u));
    }
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_5_1[i_] = uint(product_[i_]);
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_5_1[i_] += uint(int(in_i32_1_as_u32[(p_1 * 128u) / 4u + i_]));
    }
  }
  if (((n_1 >> 1u) & 1u) == 1u) {
    uint v_6_1[8];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_6_1[i_] = uint(u8_to_i32_(uint8_t(v_4_1[i_ / 4u] >> i_ % 4u * 8u)));
    uint v_6_2[8];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_6_2[i_] = v_5_1[i_] * v_6_1[i_];
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) out_i32_1_as_u32[(gl_LocalInvocationIndex * 32u) / 4u + i_] = v_6_2[i_];
  } else {
  }
}
