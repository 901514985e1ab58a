// Gives the first value of In, if all others are zero. Only its opcodes differ between dialects.
// COMPILE multiply.dxil: -T cs_6_10 -enable-16bit-types -Qstrip_reflect
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

using Weights = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Thread>;

[numthreads(1, 1, 1)]
void main() {
  Weights weights = Weights::Load<MatrixLayout::RowMajor>(In, 0, 32);
  Out.Store(0, Multiply<half>(weights, (vector<half, 16>)1));
}
