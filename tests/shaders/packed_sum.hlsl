// A Splat is added to the bits of a packed array. Nothing else tells the dialects apart, so the
// main-bitwise build could as well be a preview's.
// COMPILE packed_sum.dxil: -T cs_6_10 -enable-16bit-types
// COMPILE packed_sum.bitwise.dxil as main-bitwise: -T cs_6_10 -enable-16bit-types -Qkeep_reflect_in_dxil
// COMPILE packed_sum.signed.dxil as main-signed: -T cs_6_10 -enable-16bit-types -Qkeep_reflect_in_dxil
// COMPILE packed_sum.renumbered.dxil as main-renumbered: -T cs_6_10 -enable-16bit-types -Zi -Qembed_debug
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
groupshared uint8_t4_packed Shared[128];

using Tile = Matrix<ComponentType::U16, 2, 8, MatrixUse::Accumulator, MatrixScope::Wave>;
static Tile addend;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint i = id; i < 128; i += 4) Shared[i] = i;
  GroupMemoryBarrierWithGroupSync();
  Tile filled = Tile::Splat(uint16_t(1000));
  addend = filled;
  addend.InterlockedAccumulate(Shared, 64, 16, MatrixLayout::RowMajor);
  GroupMemoryBarrierWithGroupSync();
  for (uint j = id; j < 12; j += 4) Out.Store<uint>(4 * j, Shared[32 + j]);
}
