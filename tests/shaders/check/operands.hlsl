// One operation, which a constant chooses, on operands that the other constants give.
// The validator refuses a layout that is not constant, as one scenario has it.
// COMPILE operands.dxil: -T cs_6_10 -enable-16bit-types -Vd
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario {
  BufferStore, BufferLoad, BufferAccumulate, AlignedStore, SharedStore, SharedWord, BufferWord,
  RootStore, RootWord, VectorAccumulate, ThreadLoad, StrideByLane, LayoutByLane, BufferByLane,
  OptimalLoad, TransposedLoad, OuterProductSum, ToE4M3, ToE5M2, CastToE4M3, VectorProduct, VectorSum,
  SharedSum, StoreThenStrayIndex,
};

cbuffer Choice : register(b0) { uint Chosen; uint Offset; uint Stride; float Value; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer Root : register(u1);
RWByteAddressBuffer Pair[2] : register(u2);
groupshared half Shared[256];

using Tile = Matrix<ComponentType::F16, 4, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
using Layer = Matrix<ComponentType::F16, 4, 8, MatrixUse::A, MatrixScope::Thread>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[RootSignature("DescriptorTable(CBV(b0), SRV(t0), UAV(u0), UAV(u2, numDescriptors = 2)), UAV(u1)")]
[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint i = id; i < 256; i += 4)
    Shared[i] = 0;
  GroupMemoryBarrierWithGroupSync();
  Tile tile = Tile::Splat((half)Value);
  const vector<half, 8> x = (half)Value;
  const uint own = 2048 + 8 * id;
  switch (Chosen) {
    case BufferStore: tile.Store(Out, Offset, Stride, kRows); break;
    case BufferLoad: Tile::Load(In, Offset, Stride, kRows).Store(Out, 0, 32, kRows); break;
    case BufferAccumulate: tile.InterlockedAccumulate(Out, Offset, Stride, kRows); break;
    case AlignedStore: tile.Store<256>(Out, Offset, Stride, kRows); break;
    case SharedStore: tile.Store(Shared, Offset, Stride, kRows); break;
    case SharedWord: Out.Store<half>(own, Shared[Offset + id]); break;
    case BufferWord: Out.Store(Offset + 4 * id, id); break;
    case RootStore: tile.Store(Root, Offset, Stride, kRows); break;
    case RootWord: Root.Store(Offset + 4 * id, id); break;
    case VectorAccumulate: InterlockedAccumulate(Out, Offset * id, x); break;
    case ThreadLoad: Out.Store(own, Multiply<half>(Layer::Load<kRows>(In, Offset * id, Stride), x)); break;
    case StrideByLane: tile.Store(Out, 0, id == 3 ? 64 : 32, kRows); break;
    case LayoutByLane: tile.Store(Out, 0, 32, (MatrixLayoutEnum)(id / 2)); break;
    case BufferByLane: tile.Store(Pair[NonUniformResourceIndex(id % 2)], 0, 32, kRows); break;
    case OptimalLoad:
      Out.Store(own, Multiply<half>(Layer::Load<MatrixLayout::MulOptimal>(In, Offset, 0), x)); break;
    case TransposedLoad:
      Out.Store(own, Multiply<half>(Layer::Load<MatrixLayout::MulOptimalTranspose>(In, Offset, 0), x));
      break;
    case OuterProductSum:
      OuterProduct<ComponentType::F16>(half4(1, 2, 3, 4), x).InterlockedAccumulate(Out, Offset); break;
    case ToE4M3: Out.Store(own, Convert<ComponentType::F8_E4M3FN, ComponentType::F16>(x).Data); break;
    case ToE5M2: Out.Store(own, Convert<ComponentType::F8_E5M2, ComponentType::F16>(x).Data); break;
    case CastToE4M3: tile.Cast<ComponentType::F8_E4M3FN>().Store(Out, 0, 16, kRows); break;
    case VectorProduct: Out.Store(own, Multiply<half>(Layer::Load<kRows>(In, 0, 16), x * (half)id)); break;
    case VectorSum: InterlockedAccumulate(Out, 0, x); break;
    case SharedSum:
      for (uint turn = 0; turn < 4; ++turn)
        tile.InterlockedAccumulate(Shared, 0, 16, kRows);
      break;
    case StoreThenStrayIndex:
      tile.Store(Out, 0, Stride, kRows);
      Pair[Offset].Store(4 * id, id);
      break;
  }
}
