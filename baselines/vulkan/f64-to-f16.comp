// Conversions are correctly rounded (Vulkan, "Precision of Individual Operations"), so 2^17 and 2^128
// both overflow to F16's infinity.
//
// run: 1 2
// expected: 0x7c00 0x7c00
// Mesa 26.2.3: 0x7c00 0x7e00
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Block { uint words[]; };

uint narrow(uint exponent) {
  // A low bit makes the value inexact.
  const double value = packDouble2x32(uvec2(words[3], (1023u + exponent) << 20));
  return float16BitsToUint16(float16_t(value));
}

void main() {
  words[0] = narrow(words[17]);
  words[1] = narrow(words[128]);
}
