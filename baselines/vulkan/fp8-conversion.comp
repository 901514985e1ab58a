// vkCmdConvertCooperativeVectorMatrixNV "does the same conversions as" its twin on the host. This
// reads the first column of an E4M3 matrix that the command has converted. The host's function
// writes F16 values, which is what shaders read. The command writes FP8 bytes.
//
// NVIDIA 580.178.04: zeros, and a note that the result passes if the host converts the layout
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 1
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };

void main() {
  coopvecNV<float16_t, 16> first = coopvecNV<float16_t, 16>(0.0hf);
  first[0] = 1.0hf;
  coopvecNV<float16_t, 4> column;
  coopVecMatMulNV(column, first, gl_ComponentTypeFloatE4M3NV, words, 0u,
                  gl_ComponentTypeFloatE4M3NV, 4, 16,
                  gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0u);
  for (uint row = 0u; row < 4u; ++row) result[row] = uint(column[row]);
}
