// Fills a tile with the first value of In. Every wave stores the same bytes.
// COMPILE splat.dxil: -T cs_6_10 -enable-16bit-types -Qstrip_reflect
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

using Tile = Matrix<ComponentType::F16, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

// Whole waves, of any size.
[numthreads(128, 1, 1)]
void main() {
  Tile::Splat(In.Load<half>(0)).Store(Out, 0, 32, MatrixLayout::RowMajor);
}
