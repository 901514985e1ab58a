// RoundEven rounds a tie to the even whole number (GLSL.std.450), for doubles too.
//
// Mesa 26.2.3 on a Zen 3 processor: 1, -547, 8843819
#version 460
#pragma tilecheck threads 3
#pragma tilecheck binding 0 view t0
#pragma tilecheck binding 1 view u0
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Input { double values[]; };
layout(binding = 1) buffer Output { double result[]; };

void main() {
  result[gl_LocalInvocationIndex] = roundEven(values[gl_LocalInvocationIndex]);
}
