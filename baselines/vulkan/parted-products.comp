// A cooperative vector product needs no uniform control flow (SPV_NV_cooperative_vector). Two threads
// take different arms of two branches, and run products there. The shader is right with plain loops in
// the products' place. No statement can be taken out without hiding the bug.
//
// NVIDIA 580.178.04: component 1 of thread 0's product with a bias is 37, a copy of component 0, and not 43
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 2
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view t0
#pragma tilecheck binding 2 view u0
#pragma tilecheck binding 3 view u1
#pragma tilecheck binding 4 view t1
#pragma tilecheck binding 5 view u2
#pragma tilecheck binding 6 view u3
#extension GL_EXT_null_initializer : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 2) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) uniform Block_Parameters_1 { uvec4 Parameters_1[4096]; };
layout(binding = 1) readonly buffer Block_in_f16_1_as_f16 { float16_t in_f16_1_as_f16[]; };
layout(binding = 1) readonly buffer Block_in_f16_1_as_u32 { uint in_f16_1_as_u32[]; };
layout(binding = 2) ALIASED coherent buffer Block_sums_f16_1_as_f16 { float16_t sums_f16_1_as_f16[]; };
layout(binding = 3) ALIASED coherent buffer Block_work_f16_1_as_f16 { float16_t work_f16_1_as_f16[]; };
layout(binding = 4) readonly buffer Block_in_i8_1_as_u32 { uint in_i8_1_as_u32[]; };
layout(binding = 5) ALIASED coherent buffer Block_out_i32_1_as_u32 { uint out_i32_1_as_u32[]; };
layout(binding = 6) ALIASED coherent buffer Block_out_f16_1_as_f16 { float16_t out_f16_1_as_f16[]; };
struct ThreadMatrix_ { uint handle; uint offset; uint stride; uint order; };
uint UDiv_u32_(uint a, uint b) { return uint(b == 0u ? 0xffffffffu : a / b); }

int8_t f16_to_i8_(float16_t x) {
  const float value = float(x), limit = 128.0;
  const int8_t largest = int8_t(127ul);
  if (isnan(value)) return int8_t(0);
  if (value <= -limit) return ~largest;
  if (value >= limit) return largest;
  const float rounded = roundEven(value);
  if (rounded >= limit) return largest;
  return int8_t(rounded);
}

void main() [[maximally_reconverges]] {
  uint p_1 = Parameters_1[0].x;
  uint p_2_1 = Parameters_1[0].y;
  uint p_3_1 = Parameters_1[0].z;
  ThreadMatrix_ w_1 = ThreadMatrix_(0u, 256u, p_1, 1u);
  float16_t v_1[32] = {};
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_1[i_] = in_f16_1_as_f16[(256u + (((gl_LocalInvocationIndex % 4u) * 4u) * 2u)) / 2u + i_];
  float16_t v_2_1[32] = {};
  {
    coopvecNV<float16_t, 32> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) input_[i_] = v_1[i_];
    coopvecNV<float16_t, 32> product_ = coopvecNV<float16_t, 32>(float16_t(0));
    bool has_bias_ = false;
    has_bias_ = (256u + (((gl_LocalInvocationIndex % 4u) * 4u) * 2u)) % 16u == 0u;
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_2_1[i_] += v_1[i_];
    }
  }
  float16_t v_3_1[32] = {};
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_3_1[i_] = sums_f16_1_as_f16[128u / 2u + i_];
  uint v_2 = (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 384u) + (((gl_WorkGroupID.x | gl_LocalInvocationIndex) % 3u) * 128u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) work_f16_1_as_f16[v_2 / 2u + i_] = v_3_1[i_];
  if ((gl_LocalInvocationIndex & 1u) == 1u) {
    [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) work_f16_1_as_f16[(((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 384u) / 2u + i_] = v_3_1[i_];
  } else {
    uint v_3 = UDiv_u32_(gl_WorkGroupID.x, (gl_LocalInvocationIndex / 2u % 1u) | 1u);
    uint v_4 = gl_LocalInvocationIndex ^ (gl_LocalInvocationIndex / 2u % 1u);
    ThreadMatrix_ w_2_1 = ThreadMatrix_(3u, ((v_3 + v_4) % 3u) * 128u, p_2_1, 0u);
    uint v_5 = UDiv_u32_(gl_WorkGroupID.x, (gl_LocalInvocationIndex / 2u % 1u) | 1u);
    uint v_6 = gl_LocalInvocationIndex ^ (gl_LocalInvocationIndex / 2u % 1u);
    uint v_4_1[8] = {};
    [[dont_unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) v_4_1[i_] = in_i8_1_as_u32[(((v_5 + v_6) % 3u) * 128u) / 4u + i_];
    uint v_6_1[32] = {};
    {
      coopvecNV<uint, 8> input_;
      [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) input_[i_] = v_4_1[i_];
      coopvecNV<int, 32> product_ = coopvecNV<int, 32>(int(0));
      coopVecMatMulNV(product_, input_, gl_ComponentTypeSignedInt8PackedNV, in_i8_1_as_u32, w_2_1.offset, gl_ComponentTypeSignedInt8NV, 32, 32, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, p_2_1);
      [[unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_6_1[i_] = uint(product_[i_]);
    }
    [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) out_i32_1_as_u32[(((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 128u) / 4u + i_] = v_6_1[i_];
  }
  uint v_7 = (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 384u) + ((p_3_1 % 3u) * 128u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) work_f16_1_as_f16[v_7 / 2u + i_] = v_2_1[i_];
  float16_t v_7_1[32] = {};
  {
    coopvecNV<float16_t, 32> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) input_[i_] = v_1[i_];
    coopvecNV<float16_t, 32> product_ = coopvecNV<float16_t, 32>(float16_t(0));
    bool has_bias_ = false;
    has_bias_ = (256u + (((gl_LocalInvocationIndex % 4u) * 4u) * 2u)) % 16u == 0u;
    if (has_bias_) {
      coopVecMatMulAddNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_1.offset, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, (256u + (((gl_LocalInvocationIndex % 4u) * 4u) * 2u)), gl_ComponentTypeFloat16NV, 32, 32, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, p_1);
    } else {
      coopVecMatMulNV(product_, input_, gl_ComponentTypeFloat16NV, in_f16_1_as_u32, w_1.offset, gl_ComponentTypeFloat16NV, 32, 32, gl_CooperativeVectorMatrixLayoutColumnMajorNV, false, p_1);
    }
    [[unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_7_1[i_] = product_[i_];
    if (!has_bias_) {
      [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_7_1[i_] += v_1[i_];
    }
  }
  ThreadMatrix_ w_3_1 = ThreadMatrix_(3u, 0u, 32u, 0u);
  uint v_8_1[8] = {};
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_8_1[i_ / 4u] |= uint(uint8_t(f16_to_i8_(v_1[i_]))) << i_ % 4u * 8u;
  uint v_9_1[32] = {};
  {
    coopvecNV<uint, 8> input_;
    [[unroll]] for (uint i_ = 0u; i_ < 8u; ++i_) input_[i_] = v_8_1[i_];
    coopvecNV<int, 32> product_ = coopvecNV<int, 32>(int(0));
    coopVecMatMulNV(product_, input_, gl_ComponentTypeSignedInt8PackedNV, in_i8_1_as_u32, w_3_1.offset, gl_ComponentTypeSignedInt8NV, 32, 32, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 32u);
    [[unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_9_1[i_] = uint(product_[i_]);
  }
  uint v_8 = (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 384u) + ((p_3_1 % 3u) * 128u);
  float16_t v_10_1[32] = {};
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) v_10_1[i_] = work_f16_1_as_f16[v_8 / 2u + i_];
  uint v_9 = 1152u + (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 64u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) out_f16_1_as_f16[v_9 / 2u + i_] = v_7_1[i_];
  uint v_10 = 1280u + (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 128u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) out_i32_1_as_u32[v_10 / 4u + i_] = v_9_1[i_];
  uint v_11 = 1536u + (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 64u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) out_f16_1_as_f16[v_11 / 2u + i_] = v_10_1[i_];
  uint v_12 = 2304u + (((gl_WorkGroupID.x * 2u) + gl_LocalInvocationIndex) * 64u);
  [[dont_unroll]] for (uint i_ = 0u; i_ < 32u; ++i_) out_f16_1_as_f16[v_12 / 2u + i_] = v_2_1[i_];
}
