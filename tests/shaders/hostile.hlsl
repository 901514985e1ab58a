// Reaches as far as it is told beyond every kind of storage that it has.
// COMPILE hostile.dxil: -T cs_6_10
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Constants : register(b0) { uint Far; uint Stride; uint4 Rows[2]; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Raw : register(u0);
RWStructuredBuffer<uint4> Structured : register(u1);
RWBuffer<uint> Typed : register(u2);
RWStructuredBuffer<uint> Seen : register(u3);
groupshared uint Shared[16];
static const uint kTable[4] = {1, 2, 3, 4};

using Sum = Matrix<ComponentType::U32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;
using Weights = Matrix<ComponentType::U32, 4, 4, MatrixUse::A, MatrixScope::Thread>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint far = Far + id;
  uint local[4] = {id, 1, 2, 3};
  local[far] = 7;
  Shared[far] = 7;
  InterlockedAdd(Shared[far], 7);
  Raw.Store4(far & ~3, 7);
  Raw.InterlockedAdd(far & ~3, 7);
  Structured[far] = 7;
  Typed[far] = 7;
  InterlockedAdd(Typed[far], 7);
  InterlockedAccumulate(Raw, Far, uint4(7, 7, 7, 7));

  Sum sums[2];
  [loop] for (uint i = 0; i < 2; ++i) sums[i] = Sum::Splat(7);
  sums[Far] = Sum::Load(In, Far, Stride, MatrixLayout::RowMajor);
  Sum sum = sums[Far + 1];
  sum.Set(far, sum.Get(far) + sum.GetCoordinate(far).x);
  sum.Store(Shared, Far, Stride, MatrixLayout::ColMajor);
  sums[Stride & 1].InterlockedAccumulate(Shared, Far, Stride, MatrixLayout::RowMajor);
  Sum::Load(Shared, Far, Stride, MatrixLayout::RowMajor).Store(Raw, Far, Stride, MatrixLayout::RowMajor);
  sums[Stride & 1].InterlockedAccumulate(Raw, Far, Stride, MatrixLayout::ColMajor);

  // Buffers must read as zero. What arrays give is undefined.
  uint4 product = Multiply<uint>(Weights::Load<MatrixLayout::RowMajor>(In, Far, Stride), uint4(1, 1, 1, 1));
  Seen[id] = In.Load(far & ~3) | Raw.Load(far & ~3) | Structured[far].w | Typed[far] | product.x;
  Seen[4 + id] = local[far + 1] + Shared[far] + kTable[far] + Rows[far].x + WaveReadLaneAt(id, far);
}
