// The sums are kept in F32.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using TileA = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Wave>;
using TileB = Matrix<ComponentType::F16, 16, 16, MatrixUse::B, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  TileA a = TileA::Splat((half)Value);
  TileB b = TileB::Splat((half)Value);
  Multiply<ComponentType::F32>(a, b).Store(Out, 0, 64, MatrixLayout::RowMajor);
}
