// A barrier stands between filling group-shared memory and loading it.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

groupshared float Shared[256];

[WaveSize(32)] [numthreads(64, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  for (uint i = thread; i < 256; i += 64)
    Shared[i] = 0;
  GroupMemoryBarrierWithGroupSync();
  for (uint i = thread; i < 256; i += 64)
    Shared[i] = i + Value;
  GroupMemoryBarrierWithGroupSync();
  Tile::Load(Shared, 0, 16, MatrixLayout::RowMajor).Store(Out, GetGroupWaveIndex() * 1024, 64, MatrixLayout::RowMajor);
}
