// SPV_NV_cooperative_vector: "raw data is loaded according to MatrixInterpretation". Every byte of
// the matrix is 1.0 as E5M2, so in any order a row's product with (1, 0, 0, ...) is 1.0. Two such
// bytes, read as F16, are 1.0586.
//
// run: 1 1
// expected: 0x3c00
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Block { uint words[]; };

void main() {
  coopvecNV<float16_t, 32> first_column = coopvecNV<float16_t, 32>(0.0hf);
  first_column[0] = 1.0hf;
  coopvecNV<float16_t, 16> product;
  coopVecMatMulNV(product, first_column, gl_ComponentTypeFloatE5M2NV, words, 524288u,
                  gl_ComponentTypeFloatE5M2NV, 16, 32,
                  gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0u);
  words[0] = float16BitsToUint16(product[0]);
}
