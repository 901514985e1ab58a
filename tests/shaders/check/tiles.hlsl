// Tiles inside a row-major matrix, and what may be done with optimal layouts.
// COMPILE tiles.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario { Tile, GradientAsWords, ClearedGradientAsTile, AccumulatorPaths };

cbuffer Choice : register(b0) { uint Chosen; uint Offset; uint Stride; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer Gradient : register(u1);

using A = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[WaveSize(16)] [numthreads(16, 1, 1)]
void main(uint id : SV_GroupIndex) {
  if (Chosen == Tile) {
    A::Load(In, Offset, Stride, kRows).Store(Out, 0, 32, kRows);
  } else if (Chosen == AccumulatorPaths) {
    Sum::Splat(1).Store(Out, 0, AccumulatorLayout() == MatrixUse::A ? 16 : Stride, kRows);
  } else {
    if (Chosen == ClearedGradientAsTile) Gradient.Store(4 * id, 0);
    DeviceMemoryBarrierWithGroupSync();
    OuterProduct<ComponentType::F32>(half4(1, 2, 3, 4), half4(1, 1, 1, 1)).InterlockedAccumulate(Gradient, 0);
    DeviceMemoryBarrierWithGroupSync();
    if (Chosen == GradientAsWords) Out.Store(4 * id, Gradient.Load(4 * id));
    else Sum::Load(Gradient, 0, 16, kRows).Store(Out, 0, 16, kRows);
  }
}
