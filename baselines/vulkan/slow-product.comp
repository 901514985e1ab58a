// A 128xKx128 product at workgroup scope, at sizes that the driver lists. NVIDIA's compiler takes 1 s
// of processor time at K = 64, 6 s at 128, 60 s at 256, and more than 495 s at 512.
//
// run: 64 1
// expected: 0x0
// NVIDIA 580.178.04: vkCreateComputePipelines does not return in any useful time
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Output { uint result[]; };
layout(binding = 0) readonly buffer Input { uint words[]; };

const uint K = 1024;

void main() {
  coopmat<float16_t, gl_ScopeWorkgroup, 128, K, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeWorkgroup, K, 128, gl_MatrixUseB> b;
  coopMatLoad(a, words, words[256], words[512], gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, words, words[1024], words[64], gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(
      coopMatMulAdd(a, b, coopmat<float, gl_ScopeWorkgroup, 128, 128, gl_MatrixUseAccumulator>(0.0)),
      result, words[131072], words[128], gl_CooperativeMatrixLayoutRowMajor);
}
