// The three operations whose operand lists differ between the dialects.
// examples/preview has them as the previews write them.
// COMPILE dialects.dxil: -T cs_6_10
// COMPILE dialects.od.dxil: -T cs_6_10 -Od
// COMPILE dialects.bitwise.dxil as main-bitwise: -T cs_6_10 -enable-16bit-types -Qkeep_reflect_in_dxil
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared float Shared[48];

using Weights = Matrix<ComponentType::F32, 4, 4, MatrixUse::A, MatrixScope::Thread>;
using Sum = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  float4 x = float4(id, 1, 0, -2);
  float4 y = MultiplyAdd<float>(Weights::Load<MatrixLayout::RowMajor>(In, 0, 16), x, x.wzyx);
  InterlockedAccumulate(Out, 64, y);

  for (uint i = id; i < 48; i += 4) Shared[i] = i;
  GroupMemoryBarrierWithGroupSync();
  Sum::Load(In, 0, 16, MatrixLayout::RowMajor).InterlockedAccumulate(Shared, 32, 4, MatrixLayout::ColMajor);
  GroupMemoryBarrierWithGroupSync();
  for (uint j = id; j < 16; j += 4) Out.Store(4 * j, Shared[32 + j]);
}
