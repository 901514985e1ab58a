// The loop also takes the last, partial tile.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  for (uint k = 0; k < (Value + 15) / 16; ++k)
    Tile::Splat((float)k).Store(Out, k * 1024, 64, MatrixLayout::RowMajor);
}
