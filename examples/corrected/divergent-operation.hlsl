// The condition is the same for the whole wave.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  Tile t = Tile::Splat(1.0f);
  if (WaveActiveAnyTrue(thread < Value))
    t.Store(Out, 0, 64, MatrixLayout::RowMajor);
}
