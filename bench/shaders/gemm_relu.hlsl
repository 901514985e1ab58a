// max(A * B, 0) in 128x128 tiles, with a loop over each tile's elements. All is stored by tiles.
// COMPILE gemm_relu.dxil: -T cs_6_10 -enable-16bit-types
// COMPILE gemm_relu.od.dxil: -T cs_6_10 -enable-16bit-types -Od
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Sizes : register(b0) { uint N; };
ByteAddressBuffer A : register(t0);
ByteAddressBuffer B : register(t1);
RWByteAddressBuffer C : register(u0);

using TileA = Matrix<ComponentType::F16, 128, 16, MatrixUse::A, MatrixScope::ThreadGroup>;
using TileB = Matrix<ComponentType::F16, 16, 128, MatrixUse::B, MatrixScope::ThreadGroup>;
using TileC = Matrix<ComponentType::F32, 128, 128, MatrixUse::Accumulator, MatrixScope::ThreadGroup>;

[WaveSize(32)] [numthreads(128, 1, 1)]
void main(uint2 tile : SV_GroupID) {
  TileC sum = TileC::Splat(0.0f);
  for (uint k = 0; k < N / 16; ++k) {
    sum.MultiplyAccumulate(TileA::Load(A, (tile.y * (N / 16) + k) * 4096, 32, MatrixLayout::RowMajor),
                           TileB::Load(B, (tile.x * (N / 16) + k) * 4096, 256, MatrixLayout::RowMajor));
  }
  for (uint i = 0; i < sum.Length(); ++i)
    sum.Set(i, max(sum.Get(i), 0));
  sum.Store(C, (tile.y * (N / 128) + tile.x) * 65536, 512, MatrixLayout::RowMajor);
}
