// Each wave adds the tile of In to group-shared memory.
// COMPILE accumulate.dxil: -T cs_6_10 -enable-16bit-types -Qstrip_reflect
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared half Sums[256];

using Tile = Matrix<ComponentType::F16, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

// Whole waves, of any size.
[numthreads(128, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  Sums[thread] = 0;
  Sums[thread + 128] = 0;
  GroupMemoryBarrierWithGroupSync();
  Tile tile = Tile::Load(In, 0, 32, MatrixLayout::RowMajor);
  tile.InterlockedAccumulate(Sums, 0, 16, MatrixLayout::RowMajor);
  GroupMemoryBarrierWithGroupSync();
  Out.Store<half>(thread * 2, Sums[thread]);
}
