// The driver has shaderSubgroupExtendedTypes, so neighbours can swap F16 values.
//
#version 460
#pragma tilecheck threads 4
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Input { float16_t values[]; };
layout(binding = 1) buffer Output { float16_t result[]; };

void main() {
  const uint lane = gl_SubgroupInvocationID;
  result[lane] = subgroupShuffle(values[lane], lane ^ 1u);
}
