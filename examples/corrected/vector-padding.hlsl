// The vector covers all 16 bytes, and adds zero to the last word.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  InterlockedAccumulate(Out, 0, float4(thread, Value, 1, 0));
}
