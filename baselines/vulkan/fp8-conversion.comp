// vkCmdConvertCooperativeVectorMatrixNV "does the same conversions as" its twin on the host. This
// reads the first column of one E4M3 matrix, 2, 4, 8 and 16, from the output of each. The host's
// function writes F16 values, which is what shaders read. The command writes FP8 bytes.
//
// run: 1 8 e4m3
// expected: 0x2 0x4 0x8 0x10 0x2 0x4 0x8 0x10
// NVIDIA 580.178.04: 0x2 0x4 0x8 0x10 0x0 0x0 0x0 0x0
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Block { uint words[]; };

void first_column(uint matrix, uint to) {
  coopvecNV<float16_t, 16> first = coopvecNV<float16_t, 16>(0.0hf);
  first[0] = 1.0hf;
  coopvecNV<float16_t, 4> column;
  coopVecMatMulNV(column, first, gl_ComponentTypeFloatE4M3NV, words, matrix,
                  gl_ComponentTypeFloatE4M3NV, 4, 16,
                  gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0u);
  for (uint row = 0u; row < 4u; ++row) words[to + row] = uint(column[row]);
}

void main() {
  first_column(4096u, 0u);  // By the host.
  first_column(8192u, 4u);  // By the command.
}
