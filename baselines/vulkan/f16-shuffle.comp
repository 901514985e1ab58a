// The driver has shaderSubgroupExtendedTypes, so neighbours can swap F16 values. With the same bits
// as 16-bit integers this compiles, and so does a shader with only one or two such shuffles.
//
// NVIDIA 580.178.04: vkCreateComputePipelines gives VK_ERROR_UNKNOWN
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 4
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 lengths
#pragma tilecheck binding 2 view u1
#pragma tilecheck binding 3 view u2
#pragma tilecheck binding 4 view u3
#pragma tilecheck binding 5 view u4
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 4) in;

#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.
layout(binding = 0) readonly buffer Block_In_1_as_f16 { float16_t In_1_as_f16[]; };
layout(binding = 1) uniform Block_lengths_ { uvec4 lengths_[4096]; };
layout(binding = 2) ALIASED coherent buffer Block_Out1_1_as_f16 { float16_t Out1_1_as_f16[]; };
layout(binding = 3) ALIASED coherent buffer Block_Out2_1_as_f16 { float16_t Out2_1_as_f16[]; };
layout(binding = 4) ALIASED coherent buffer Block_Out3_1_as_f16 { float16_t Out3_1_as_f16[]; };
layout(binding = 5) ALIASED coherent buffer Block_Out4_1_as_f16 { float16_t Out4_1_as_f16[]; };

uint address_(uint index, uint stride, uint offset) {
  return uint(min(uint64_t(index) * stride + offset, 0xffffff00ul));
}
uint In_1_bytes_;

float16_t load_In_1_f16_(uint offset, uint index) {
  const uint at = offset / 2u + index, end = In_1_bytes_ / 2u;
  if (at >= end) return float16_t(0);
  return In_1_as_f16[at];
}
uint Out1_1_bytes_;

void store_Out1_1_f16_(uint offset, uint index, float16_t value) {
  const uint at = offset / 2u + index, end = Out1_1_bytes_ / 2u;
  if (at >= end) return;
  Out1_1_as_f16[at] = value;
}
uint Out2_1_bytes_;

void store_Out2_1_f16_(uint offset, uint index, float16_t value) {
  const uint at = offset / 2u + index, end = Out2_1_bytes_ / 2u;
  if (at >= end) return;
  Out2_1_as_f16[at] = value;
}
uint Out3_1_bytes_;

void store_Out3_1_f16_(uint offset, uint index, float16_t value) {
  const uint at = offset / 2u + index, end = Out3_1_bytes_ / 2u;
  if (at >= end) return;
  Out3_1_as_f16[at] = value;
}
uint Out4_1_bytes_;

void store_Out4_1_f16_(uint offset, uint index, float16_t value) {
  const uint at = offset / 2u + index, end = Out4_1_bytes_ / 2u;
  if (at >= end) return;
  Out4_1_as_f16[at] = value;
}

void main() [[maximally_reconverges]] {
  In_1_bytes_ = lengths_[0].x;
  Out1_1_bytes_ = lengths_[0].z;
  Out2_1_bytes_ = lengths_[0].w;
  Out3_1_bytes_ = lengths_[1].x;
  Out4_1_bytes_ = lengths_[1].y;
  uint v_1 = gl_WorkGroupID.y * 2u + (gl_LocalInvocationIndex / 2u % 2u);
  uint v_2 = (v_1 << 1u) + (gl_WorkGroupID.x * 2u + (gl_LocalInvocationIndex % 2u));
  float16_t v_3[4];
  [[unroll]] for (uint i_ = 0u; i_ < 4u; ++i_) v_3[i_] = load_In_1_f16_(address_(v_2, 8u, 0u), i_);
  float16_t v_4 = v_3[0u];
  float16_t v_5 = v_3[1u];
  float16_t v_6 = v_3[2u];
  float16_t v_7 = subgroupShuffle(v_4, gl_SubgroupInvocationID ^ 1u);
  float16_t v_8 = subgroupShuffle(v_4, gl_SubgroupInvocationID ^ 1u);
  float16_t v_9 = subgroupShuffle(v_5, gl_SubgroupInvocationID ^ 1u);
  float16_t v_10 = subgroupShuffle(v_4, gl_SubgroupInvocationID ^ 1u);
  float16_t v_11 = subgroupShuffle(v_5, gl_SubgroupInvocationID ^ 1u);
  float16_t v_12 = subgroupShuffle(v_6, gl_SubgroupInvocationID ^ 1u);
  float16_t v_13 = subgroupShuffle(v_4, gl_SubgroupInvocationID ^ 1u);
  float16_t v_14 = subgroupShuffle(v_5, gl_SubgroupInvocationID ^ 1u);
  float16_t v_15 = subgroupShuffle(v_6, gl_SubgroupInvocationID ^ 1u);
  float16_t v_16 = subgroupShuffle(v_3[3u], gl_SubgroupInvocationID ^ 1u);
  store_Out1_1_f16_(address_(v_2, 8u, 0u), 0u, v_7);
  store_Out2_1_f16_(address_(v_2, 8u, 0u), 0u, v_8);
  store_Out2_1_f16_(address_(v_2, 8u, 2u), 0u, v_9);
  store_Out3_1_f16_(address_(v_2, 8u, 0u), 0u, v_10);
  store_Out3_1_f16_(address_(v_2, 8u, 2u), 0u, v_11);
  store_Out3_1_f16_(address_(v_2, 8u, 4u), 0u, v_12);
  float16_t v_17[4];
  v_17[0u] = v_13;
  v_17[1u] = v_14;
  v_17[2u] = v_15;
  v_17[3u] = v_16;
  [[unroll]] for (uint i_ = 0u; i_ < 4u; ++i_) store_Out4_1_f16_(address_(v_2, 8u, 0u), i_, v_17[i_]);
}
