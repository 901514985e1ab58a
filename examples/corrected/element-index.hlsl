// Loops over the thread's own elements.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  Tile t = Tile::Splat(1.0f);
  for (uint e = 0; e < t.Length(); ++e)
    t.Set(e, t.Get(e) * 2);
  t.Store(Out, 0, 64, MatrixLayout::RowMajor);
}
