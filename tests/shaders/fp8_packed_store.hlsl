// An FP8 tile goes through an array of M*N/4 words, with offset and stride in words, as in kernels
// for AMD's preview driver. It was compiled by DXC 9a3e225 with -Vd and the header of 1.10.2605.37.
#include <dx/linalg.h>
using namespace dx::linalg;

using Sum = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
ByteAddressBuffer Wide;
RWByteAddressBuffer Out;
groupshared uint Packed[64];

[WaveSize(32)] [numthreads(32, 1, 1)]
void main() {
  using Small = Matrix<ComponentType::F8_E4M3FN, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
  Sum::Load(Wide, 0, 64, MatrixLayout::RowMajor).Cast<ComponentType::F8_E4M3FN>().Store(Packed, 0, 4, MatrixLayout::RowMajor);
  GroupMemoryBarrierWithGroupSync();
  Small::Load(Packed, 0, 4, MatrixLayout::RowMajor).Cast<ComponentType::F32>().Store(Out, 0, 64, MatrixLayout::RowMajor);
}
