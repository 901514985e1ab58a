// The stride counts elements.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

groupshared float Shared[256];

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  for (uint i = thread; i < 256; i += 32)
    Shared[i] = 0;
  GroupMemoryBarrierWithGroupSync();
  Tile::Splat(1.0f).Store(Shared, 0, Value / 4, MatrixLayout::RowMajor);
  GroupMemoryBarrierWithGroupSync();
  Out.Store(thread * 4, asuint(Shared[thread % 16]));
}
