// A conversion is correctly rounded (Vulkan, "Precision of Individual Operations"), so 2049 becomes
// 2048 on its way through F16. tilecheck decorates both conversions with NoContraction.
//
// NVIDIA 580.178.04: 2049
#version 460
#pragma tilecheck threads 1
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Input { float value; };
layout(binding = 1) buffer Output { float result; };

void main() {
  result = float(float16_t(value));
}
