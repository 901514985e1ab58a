// Two waves that share memory in many ways, of which a constant chooses one.
// COMPILE ordering.dxil: -T cs_6_10 -enable-16bit-types -Wno-conversion
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario {
  SharedWithSharedBarrier, SharedWithBufferBarrier, SharedWithoutSync, FenceThenSync,
  BufferWithBufferBarrier, BufferWithSharedBarrier, WriteAfterRead, WriteAfterReadWithSync,
  SameWave, NeighbouringHalves, GroupsWriteOneWord, GroupsReadOneWord, GroupReadsAnothersWord,
  Atomics, AtomicAndRead, LastGroupSums, LastGroupSumsWithoutFence, WaveTiles, WavesStoreOneTile,
  InterleavedTiles, GroupInPlace, GroupLoadAfterWrites, GroupLoadAfterBarrier, GroupStoreThenLoad,
  GroupStoreThenRead, BarrierInOneWave, BarrierInSomeLanes, TwoBarriers, FenceInSomeLanes,
  GroupOperationInOneWave, GroupOffsetByWave, ElementsInSomeLanes, ExchangeInitializes,
  AtomicOnNothing, OnlyFirstGroupInitializes,
};

cbuffer Choice : register(b0) { uint Chosen; };
globallycoherent RWByteAddressBuffer Out : register(u0);
groupshared uint Shared[8];
groupshared half Halves[8];
groupshared float Tiles[64];

using WaveTile = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;
using GroupTile = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::ThreadGroup>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[WaveSize(4)] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {
  const uint wave = GetGroupWaveIndex();
  const uint own = 4 * (8 * group + id);
  const uint opposite = 4 * (8 * group + 7 - id);
  uint seen = 0;
  switch (Chosen) {
    case SharedWithSharedBarrier:
      Shared[id] = id; GroupMemoryBarrierWithGroupSync(); seen = Shared[7 - id]; break;
    case SharedWithBufferBarrier:
      Shared[id] = id; DeviceMemoryBarrierWithGroupSync(); seen = Shared[7 - id]; break;
    case SharedWithoutSync:
      Shared[id] = id; GroupMemoryBarrier(); seen = Shared[7 - id]; break;
    case FenceThenSync:
      Out.Store(own, id); DeviceMemoryBarrier(); GroupMemoryBarrierWithGroupSync();
      seen = Out.Load(opposite); break;
    case BufferWithBufferBarrier:
      Out.Store(own, id); DeviceMemoryBarrierWithGroupSync(); seen = Out.Load(opposite); break;
    case BufferWithSharedBarrier:
      Out.Store(own, id); GroupMemoryBarrierWithGroupSync(); seen = Out.Load(opposite); break;
    case WriteAfterRead:
      seen = Out.Load(0); if (id == 7) Out.Store(0, 1); break;
    case WriteAfterReadWithSync:
      seen = Out.Load(opposite); GroupMemoryBarrierWithGroupSync(); Out.Store(own, id); break;
    case SameWave:
      Shared[id] = id; seen = Shared[id ^ 1]; break;
    case NeighbouringHalves:
      Halves[id % 4 * 2 + wave] = (half)id; GroupMemoryBarrierWithGroupSync(); seen = Halves[id]; break;
    case GroupsWriteOneWord:
      if (id == 0) Out.Store(0, group); AllMemoryBarrierWithGroupSync(); break;
    case GroupsReadOneWord:
      seen = Out.Load(0); break;
    case GroupReadsAnothersWord:
      Out.Store(own, id); AllMemoryBarrierWithGroupSync(); seen = Out.Load(own ^ 32); break;
    case Atomics:
      Out.InterlockedAdd(0, 1, seen);
      WaveTile::Splat(1.0f).InterlockedAccumulate(Out, 128, 16, kRows);
      InterlockedAccumulate(Out, 128, float4(1, 2, 3, 4)); break;
    case AtomicAndRead:
      if (wave == 0) Out.InterlockedAdd(0, 1); else seen = Out.Load(0); break;
    case LastGroupSums:
    case LastGroupSumsWithoutFence:
      Out.Store(own, id);
      if (Chosen == LastGroupSums) DeviceMemoryBarrierWithGroupSync();
      if (id == 0) { Out.InterlockedAdd(512, 1, seen); Shared[0] = seen; }
      AllMemoryBarrierWithGroupSync();
      if (Shared[0] == 1) seen = Out.Load(4 * id) + Out.Load(32 + 4 * id);
      break;
    case WaveTiles:
      WaveTile::Splat(1.0f).Store(Tiles, 32 * wave, 4, kRows); seen = Tiles[32 * wave + id]; break;
    case WavesStoreOneTile:
      WaveTile::Splat((float)wave).Store(Out, 0, 16, kRows); break;
    case InterleavedTiles:
      WaveTile::Splat(1.0f).Store(Out, 128 * wave, 256, kRows); break;
    case GroupInPlace:
      GroupTile::Load(Out, 0, 16, kRows).Store(Out, 0, 16, MatrixLayout::ColMajor); break;
    case GroupLoadAfterWrites:
    case GroupLoadAfterBarrier:
      Tiles[id] = Tiles[id + 8] = id;
      if (Chosen == GroupLoadAfterBarrier) GroupMemoryBarrierWithGroupSync();
      GroupTile::Load(Tiles, 0, 4, kRows).Store(Out, 0, 16, kRows);
      Tiles[id] = 0; break;
    case GroupStoreThenLoad:
      GroupTile::Splat(1.0f).Store(Tiles, 0, 4, kRows);
      GroupTile::Load(Tiles, 0, 4, kRows).Store(Out, 0, 16, kRows); break;
    case GroupStoreThenRead:
      GroupTile::Splat(1.0f).Store(Tiles, 0, 4, kRows); seen = Tiles[id]; break;
    case BarrierInOneWave:
      if (wave == 0) GroupMemoryBarrierWithGroupSync(); break;
    case BarrierInSomeLanes:
      if (id != 6) GroupMemoryBarrierWithGroupSync(); break;
    case TwoBarriers:
      if (wave == 0) GroupMemoryBarrierWithGroupSync(); else AllMemoryBarrierWithGroupSync(); break;
    case FenceInSomeLanes:
      if (id == 6) AllMemoryBarrier(); break;
    case GroupOperationInOneWave:
      if (wave == 1) GroupTile::Splat(1.0f).Store(Out, 0, 16, kRows); break;
    case GroupOffsetByWave:
      GroupTile::Splat(1.0f).Store(Out, 128 * wave, 16, kRows); break;
    case ElementsInSomeLanes: {
      WaveTile tile = WaveTile::Splat((float)id);
      for (uint e = 0; e < tile.Length(); ++e) {
        if (tile.GetCoordinate(e).x == 1) tile.Set(e, tile.Get(e) + 1);
      }
      tile.Store(Out, 128 * wave, 16, kRows); break;
    }
    case ExchangeInitializes: {
      uint unused;
      InterlockedExchange(Shared[id], 1, unused); GroupMemoryBarrierWithGroupSync();
      seen = Shared[7 - id]; break;
    }
    case AtomicOnNothing:
      InterlockedAdd(Shared[0], 1); GroupMemoryBarrierWithGroupSync(); seen = Shared[0]; break;
    case OnlyFirstGroupInitializes:
      if (group == 0) Shared[id] = id;
      GroupMemoryBarrierWithGroupSync(); seen = Shared[7 - id]; break;
  }
  Out.Store(2048 + own, seen);
}
