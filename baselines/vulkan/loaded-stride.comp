// MatrixStride need not be a constant (SPV_NV_cooperative_vector). The one thread here picks the
// first byte of row 7 twice: with a constant stride of 16, and with 16 from a storage buffer.
//
// NVIDIA 580.178.04: 28, 49
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 1
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
layout(local_size_x = 1) in;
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
  result[0] = row_7(16u);
  result[1] = row_7(words[16]);
}
