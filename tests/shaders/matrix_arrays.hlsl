// Matrices are values: they live in arrays, trade places in loops, and keep their old contents.
// COMPILE matrix_arrays.dxil: -T cs_6_10
// COMPILE matrix_arrays.od.dxil: -T cs_6_10 -Od
#include <dx/linalg.h>
using namespace dx::linalg;

cbuffer Constants : register(b0) { uint Trips; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

using A = Matrix<ComponentType::F32, 4, 4, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F32, 4, 4, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main() {
  A a = A::Load(In, 0, 16, MatrixLayout::RowMajor);
  B b = B::Load(In, 0, 16, MatrixLayout::ColMajor);
  B spare = B::Splat(1);
  Sum sums[2];
  [loop] for (uint i = 0; i < 2; ++i) sums[i] = Sum::Splat(i);
  [loop] for (uint trip = 0; trip < Trips; ++trip) {
    sums[trip % 2].MultiplyAccumulate(a, b);
    B old = b;
    b = spare;
    spare = old;
  }
  Sum copy = sums[Trips % 2];
  copy.Accumulate(a);
  sums[0].Store(Out, 0, 16, MatrixLayout::RowMajor);
  sums[1].Store(Out, 128, 16, MatrixLayout::RowMajor);
  copy.Store(Out, 256, 16, MatrixLayout::RowMajor);
}
