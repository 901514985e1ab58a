// 8-bit tiles are loaded from arrays of words, at an offset and a stride in words.
// COMPILE byte_tiles.dxil: -T cs_6_10
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Floats : register(u0);
RWByteAddressBuffer FromRoomy : register(u1);
RWByteAddressBuffer FromTight : register(u2);
groupshared uint8_t4_packed Roomy[128];
groupshared uint8_t4_packed Tight[16];

using Fp8Tile = Matrix<ComponentType::F8_E4M3FN, 2, 16, MatrixUse::A, MatrixScope::Wave>;
using ByteTile = Matrix<ComponentType::U8, 2, 16, MatrixUse::A, MatrixScope::Wave>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint i = id; i < 128; i += 4) Roomy[i] = i;
  for (uint j = id; j < 16; j += 4) Tight[j] = j;
  GroupMemoryBarrierWithGroupSync();
  Fp8Tile::Load(Roomy, 32, 16, MatrixLayout::RowMajor).Store(Floats, 0, 16, MatrixLayout::RowMajor);
  ByteTile::Load(Roomy, 32, 16, MatrixLayout::RowMajor).Store(FromRoomy, 0, 16, MatrixLayout::RowMajor);
  ByteTile::Load(Tight, 0, 8, MatrixLayout::RowMajor).Store(FromTight, 0, 16, MatrixLayout::RowMajor);
}
