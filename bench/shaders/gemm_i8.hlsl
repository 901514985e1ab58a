// C = A * B in 8-bit integers, one 16x16 tile of C per wave. Each is N by N, stored tile by tile.
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Sizes : register(b0) { uint N; };
ByteAddressBuffer A : register(t0);
ByteAddressBuffer B : register(t1);
RWByteAddressBuffer C : register(u0);

using TileA = Matrix<ComponentType::I8, 16, 32, MatrixUse::A, MatrixScope::Wave>;
using TileB = Matrix<ComponentType::I8, 32, 16, MatrixUse::B, MatrixScope::Wave>;
using TileC = Matrix<ComponentType::I32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint2 tile : SV_GroupID) {
  TileC sum = TileC::Splat(0);
  for (uint k = 0; k < N / 32; ++k) {
    TileA a = TileA::Load(A, (tile.y * (N / 32) + k) * 512, 32, MatrixLayout::RowMajor);
    TileB b = TileB::Load(B, (tile.x * (N / 32) + k) * 512, 16, MatrixLayout::RowMajor);
    sum.MultiplyAccumulate(a, b);
  }
  sum.Store(C, (tile.y * (N / 16) + tile.x) * 1024, 64, MatrixLayout::RowMajor);
}
