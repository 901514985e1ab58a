// Loops over the whole tile, although each thread holds only a part of it.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  Tile t = Tile::Splat(1.0f);
  for (uint e = 0; e < Value; ++e)
    t.Set(e, t.Get(e) * 2);
  t.Store(Out, 0, 64, MatrixLayout::RowMajor);
}
