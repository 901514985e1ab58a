// Conversions are correctly rounded (Vulkan, "Precision of Individual Operations"), so 2^17 and 2^128
// both overflow to F16's infinity. A low bit makes each inexact.
//
// Mesa 26.2.3: 0x7c00, 0x7e00
#version 460
#pragma tilecheck threads 1
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Input { double values[]; };
layout(binding = 1) buffer Output { float16_t result[]; };

void main() {
  result[0] = float16_t(values[0]);
  result[1] = float16_t(values[1]);
}
