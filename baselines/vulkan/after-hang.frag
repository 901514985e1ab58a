// A pixel shader with no LinAlg, drawn 30 times. Run it after three-loops.comp has hung in another
// process. A new device must work, or fail to be created (Vulkan, "Lost Device"). It is right before the hang.
//
// NVIDIA 580.178.04, on an H200: each sum is 60, not 90, or the draw does not end
#version 460
#pragma use_vulkan_memory_model
#pragma tilecheck stage pixel
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) buffer Output { uint result[]; };

void main() {
  const uint pixel = uint(gl_FragCoord.y) * 2u + uint(gl_FragCoord.x);
  uint sum = 0u;
  for (uint i = 0u; i < words[64]; ++i) sum += words[(pixel + i) % 64u] * 3u;
  result[pixel] += sum;
}
