// examples/bench/gemm_1024.hlsl as one would write it for Vulkan, with no checks of bounds.
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck threads 32
#pragma tilecheck wave_size 32
#pragma tilecheck binding 0 view b0
#pragma tilecheck binding 1 view t0
#pragma tilecheck binding 2 view t1
#pragma tilecheck binding 3 view u0
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) uniform Sizes { uint N; uint K; };
layout(binding = 1) readonly buffer Left { float16_t A[]; };
layout(binding = 2) readonly buffer Right { float16_t B[]; };
layout(binding = 3) writeonly buffer Result { float C[]; };

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, use>

void main() {
  const uvec2 tile = gl_WorkGroupID.xy;
  const uint depth = K / 16;
  Tile(float, gl_MatrixUseAccumulator) sum = Tile(float, gl_MatrixUseAccumulator)(0.0);
  for (uint k = 0; k < depth; ++k) {
    Tile(float16_t, gl_MatrixUseA) a;
    Tile(float16_t, gl_MatrixUseB) b;
    coopMatLoad(a, A, (tile.y * depth + k) * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, B, (tile.x * depth + k) * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    sum = coopMatMulAdd(a, b, sum);
  }
  coopMatStore(sum, C, (tile.y * (N / 16) + tile.x) * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
