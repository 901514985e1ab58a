// Six threads leave the second wave with two lanes, which only a Wave-scope matrix minds.
// COMPILE partial_wave.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario { WaveScope, ThreadScope };

cbuffer Choice : register(b0) { uint Chosen; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

using Tile = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;
using Layer = Matrix<ComponentType::F16, 4, 4, MatrixUse::A, MatrixScope::Thread>;

[WaveSize(4)] [numthreads(6, 1, 1)]
void main(uint id : SV_GroupIndex) {
  GroupMemoryBarrierWithGroupSync();
  if (Chosen == WaveScope)
    Tile::Splat(1.0f).Store(Out, 128 * GetGroupWaveIndex(), 16, MatrixLayout::RowMajor);
  else
    Out.Store(8 * id, Multiply<half>(Layer::Load<MatrixLayout::RowMajor>(In, 0, 16), (half4)id));
}
