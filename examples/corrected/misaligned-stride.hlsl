// The stride is rounded up to a multiple of 16 bytes.
#include <dx/linalg.h>
using namespace dx::linalg;

RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

using Tile = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() { Tile::Splat(1.0f).Store(Out, 0, (Value + 15) & ~15, MatrixLayout::RowMajor); }
