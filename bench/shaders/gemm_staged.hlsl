// C = A * B, one 64x64 tile of C per group. The threads copy each pair of tiles from the row-major
// N by N operands into group-shared memory, from where the group loads them. C is stored by tiles.
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Sizes : register(b0) { uint N; };
ByteAddressBuffer A : register(t0);
ByteAddressBuffer B : register(t1);
RWByteAddressBuffer C : register(u0);

using TileA = Matrix<ComponentType::F16, 64, 32, MatrixUse::A, MatrixScope::ThreadGroup>;
using TileB = Matrix<ComponentType::F16, 32, 64, MatrixUse::B, MatrixScope::ThreadGroup>;
using TileC = Matrix<ComponentType::F32, 64, 64, MatrixUse::Accumulator, MatrixScope::ThreadGroup>;

groupshared vector<half, 8> StagedA[256];
groupshared vector<half, 8> StagedB[256];

[WaveSize(32)] [numthreads(128, 1, 1)]
void main(uint2 tile : SV_GroupID, uint thread : SV_GroupIndex) {
  TileC sum = TileC::Splat(0.0f);
  for (uint k = 0; k < N; k += 32) {
    for (uint i = thread; i < 256; i += 128) {
      StagedA[i] = A.Load<vector<half, 8> >(((tile.y * 64 + i / 4) * N + k + i % 4 * 8) * 2);
      StagedB[i] = B.Load<vector<half, 8> >(((k + i / 8) * N + tile.x * 64 + i % 8 * 8) * 2);
    }
    GroupMemoryBarrierWithGroupSync();
    TileA a = TileA::Load(StagedA, 0, 32, MatrixLayout::RowMajor);
    TileB b = TileB::Load(StagedB, 0, 64, MatrixLayout::RowMajor);
    sum.MultiplyAccumulate(a, b);
    GroupMemoryBarrierWithGroupSync();
  }
  sum.Store(C, (tile.y * (N / 64) + tile.x) * 16384, 256, MatrixLayout::RowMajor);
}
