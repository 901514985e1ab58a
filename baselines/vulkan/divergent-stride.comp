// SPV_NV_cooperative_vector asks no operand to be uniform, and MatrixStride need not be a constant.
// Thread 0 picks the first byte of row 7, twice with a stride of 16. The second time, the others
// have a stride of 32.
//
// NVIDIA 580.178.04: thread 0 gets 28, 56
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 32
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };

uint row_7(uint stride) {
  coopvecNV<uint, 4> first_column = coopvecNV<uint, 4>(1u, 0u, 0u, 0u);
  coopvecNV<int, 8> product;
  coopVecMatMulNV(product, first_column, gl_ComponentTypeSignedInt8PackedNV, words, 0u,
                  gl_ComponentTypeSignedInt8NV, 8, 16, gl_CooperativeVectorMatrixLayoutRowMajorNV,
                  false, stride);
  return uint(product[7]);
}

void main() {
  const uint thread = gl_LocalInvocationIndex;
  result[2u * thread] = row_7(16u);
  result[2u * thread + 1u] = row_7(thread == 0u ? 16u : 32u);
}
