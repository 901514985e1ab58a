// A 128xKx128 product at workgroup scope, at sizes that the driver lists. NVIDIA's compiler takes 1 s
// of processor time at K = 64, 6 s at 128, 60 s at 256, and more than 495 s at 512.
//
// NVIDIA 580.178.04: vkCreateComputePipelines does not return in any useful time
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 64
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#pragma tilecheck binding 2 view t1
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };
layout(binding = 2) readonly buffer Places { uint a_start, a_stride, b_start, b_stride, result_start, result_stride; };

const uint K = 1024;

void main() {
  coopmat<float16_t, gl_ScopeWorkgroup, 128, K, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeWorkgroup, K, 128, gl_MatrixUseB> b;
  coopMatLoad(a, words, a_start, a_stride, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, words, b_start, b_stride, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(
      coopMatMulAdd(a, b, coopmat<float, gl_ScopeWorkgroup, 128, 128, gl_MatrixUseAccumulator>(0.0)),
      result, result_start, result_stride, gl_CooperativeMatrixLayoutRowMajor);
}
