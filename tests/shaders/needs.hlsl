// For `inspect`: a range of wave sizes, and what Tier 1 does and does not promise.
// COMPILE needs.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

using Weights = Matrix<ComponentType::F8_E4M3FN, 16, 16, MatrixUse::A, MatrixScope::Thread>;
using A = Matrix<ComponentType::I8, 16, 32, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::I8, 32, 16, MatrixUse::B, MatrixScope::Wave>;

[WaveSize(16, 64, 64)] [numthreads(64, 1, 1)]
void main() {
  vector<half, 16> x = In.Load<vector<half, 16> >(0);
  x = MultiplyAdd<half>(Weights::Load<MatrixLayout::MulOptimal>(In, 0, 0), x, x);
  x = MultiplyAdd<half>(Weights::Load<MatrixLayout::RowMajor>(In, 0, 16), x, x);
  Out.Store(1024, x);
  A a = A::Load(In, 0, 32, MatrixLayout::RowMajor);
  B b = B::Load(In, 512, 16, MatrixLayout::RowMajor);
  Multiply<ComponentType::I32>(a, b).Store(Out, 0, 64, MatrixLayout::RowMajor);
}
