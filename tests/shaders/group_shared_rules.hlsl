// One container, two meanings: a 16-bit matrix is loaded from an array of 32-bit integers.
// COMPILE group_shared_rules.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
groupshared uint8_t4_packed Shared[128];

using Tile = Matrix<ComponentType::U16, 2, 8, MatrixUse::A, MatrixScope::Wave>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint i = id; i < 128; i += 4) Shared[i] = i;
  GroupMemoryBarrierWithGroupSync();
  Tile::Load(Shared, 64, 16, MatrixLayout::RowMajor).Store(Out, 0, 16, MatrixLayout::RowMajor);
}
