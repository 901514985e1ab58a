// Asks how many elements the thread holds, and which they are.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  Tile t = Tile::Splat(0.0f);
  for (uint e = 0; e < t.Length(); ++e) {
    uint2 at = t.GetCoordinate(e);
    t.Set(e, at.x * 16 + at.y + Value);
  }
  t.Store(Out, 0, 64, MatrixLayout::RowMajor);
}
