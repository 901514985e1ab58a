// Wave matrices of a size that real drivers have, at any wave size, with places that only the run knows.
// Only the previews' validator allows that of a layout.
// COMPILE tiles.dxil: -T cs_6_10 -enable-16bit-types -Vd
// COMPILE tiles.od.dxil: -T cs_6_10 -enable-16bit-types -Vd -Od
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Constants : register(b0) { uint Start; uint Stride; uint Layout; uint Turns; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared half Shared[256];

using A = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F16, 16, 16, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[numthreads(32, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint i = id; i < 256; i += 32) Shared[i] = (half)(i % 5);
  GroupMemoryBarrierWithGroupSync();
  if (GetGroupWaveIndex() != 0) return;

  A a = A::Load(In, Start, Stride, (MatrixLayoutEnum)Layout);
  B b = B::Load(Shared, 0, 16, MatrixLayout::RowMajor);
  Sum sum = Sum::Splat(1.0f);
  for (uint turn = 0; turn < Turns; ++turn) {
    sum.MultiplyAccumulate(a, b);
    b = a.Cast<ComponentType::F16, MatrixUse::B, true>();
  }
  for (uint e = 0; e < sum.Length(); ++e) sum.Set(e, sum.Get(e) * 2);
  sum.Store(Out, 0, 64, MatrixLayout::RowMajor);
  sum.InterlockedAccumulate(Out, 1024, 64, MatrixLayout::ColMajor);
  sum.Store(Out, 2048, 64, MatrixLayout::RowMajor);  // Outside the view.
}
