// The word after the three sums holds other data, which a device may overwrite.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  InterlockedAccumulate(Out, 0, float3(thread, Value, 1));
}
