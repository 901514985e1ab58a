// Results that do and do not depend on a device's choices. The wave size is left open.
// COMPILE choices.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario {
  ByCoordinate, SumOfElements, AskAccumulatorLayout, WaveSum, PastTheEnd, PackedShared, OrderOfAtomics,
  Scatter,
};

cbuffer Choice : register(b0) { uint Chosen; };
RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer Tickets : register(u1);
groupshared uint8_t4_packed Packed[256];

using Tile = Matrix<ComponentType::I32, 16, 16, MatrixUse::Accumulator, MatrixScope::ThreadGroup>;
using Bytes = Matrix<ComponentType::U8, 4, 16, MatrixUse::A, MatrixScope::ThreadGroup>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[numthreads(128, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Tile tile = Tile::Splat(1);
  switch (Chosen) {
    case ByCoordinate:
    case OrderOfAtomics:
      for (uint e = 0; e < tile.Length(); ++e)
        tile.Set(e, tile.Get(e) + tile.GetCoordinate(e).y);
      tile.Store(Out, 0, 64, kRows);
      if (Chosen == OrderOfAtomics) {
        uint ticket;
        Tickets.InterlockedAdd(0, 1, ticket);
        Tickets.Store(4 + 4 * ticket, id);
      }
      break;
    case Scatter:
      for (uint j = 0; j < tile.Length(); ++j) {
        const uint2 at = tile.GetCoordinate(j);
        Out.Store(64 * at.x + 4 * at.y, tile.Get(j) + at.x);
      }
      break;
    case SumOfElements:
      for (uint i = 0; i < tile.Length(); ++i)
        Out.InterlockedAdd(0, tile.Get(i));
      break;
    case AskAccumulatorLayout: Out.Store(4 * id, (uint)AccumulatorLayout()); break;
    case WaveSum: Out.Store(4 * id, WaveActiveSum(1)); break;
    case PastTheEnd: tile.Store(Out, 3584, 64, kRows); break;
    case PackedShared:
      Packed[id] = Packed[id + 128] = id;
      GroupMemoryBarrierWithGroupSync();
      Bytes::Load(Packed, 0, 16, kRows).Store(Out, 0, 16, kRows);
      break;
  }
}
