// A 32x32 block of a product for each group, at any wave size. Both operands are staged.
// COMPILE tiled_gemm.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer Left, Right;
RWByteAddressBuffer Out;
groupshared half StagedLeft[512], StagedRight[512];
groupshared float Sums[1024];

using A = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F16, 16, 16, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[numthreads(128, 1, 1)]
void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {
  [loop] for (uint c = GetGroupWaveIndex(); c < 4; c += GetGroupWaveCount())
    Sum::Splat(0).Store(Sums, 256 * c, 16, kRows);
  [loop] for (uint k = 0; k < 2; ++k) {
    [loop] for (uint i = id; i < 512; i += 128) {
      StagedLeft[i] = Left.Load<half>(2 * (1024 * group + 512 * k + i));
      StagedRight[i] = Right.Load<half>(2 * (512 * k + i));
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint t = GetGroupWaveIndex(); t < 4; t += GetGroupWaveCount()) {
      Sum sum = Sum::Load(Sums, 256 * t, 16, kRows);
      sum.MultiplyAccumulate(A::Load(StagedLeft, t / 2 * 256, 16, kRows), B::Load(StagedRight, t % 2 * 256, 16, kRows));
      sum.Store(Sums, 256 * t, 16, kRows);
    }
    GroupMemoryBarrierWithGroupSync();
  }
  [loop] for (uint j = id; j < 1024; j += 128)
    Out.Store(4 * (1024 * group + j), Sums[j]);
}
