// Groups that meet in atomics, so that the bytes depend on their order.
// COMPILE order.sums.dxil: -T cs_6_10 -E sums
// COMPILE order.words.dxil: -T cs_6_6 -E words
// COMPILE order.tickets.dxil: -T cs_6_6 -E tickets
// COMPILE order.stray.dxil: -T cs_6_6 -E stray
RWByteAddressBuffer Out : register(u0);

// A hash whose cost varies with the group, so that threads overtake one another.
uint work(uint id, uint group) {
  for (uint i = 0; i < group % 7 * 40; ++i) id = (id ^ id >> 15) * 747796405 + 2891336453;
  return id;
}

#if __SHADER_TARGET_MINOR >= 10
#include <dx/linalg.h>
using namespace dx::linalg;

// Floats, whose sums round differently in each order.
[numthreads(64, 1, 1)]
void sums(uint id : SV_DispatchThreadID, uint group : SV_GroupID) {
  float x = (int)work(id, group) / 1e5;
  float4 v = float4(x, x / 3, x / 7, 1);
  InterlockedAccumulate(Out, 0, v);
  OuterProduct<ComponentType::F32>(v, v.wzyx).InterlockedAccumulate(Out, 128);
  using Tile = Matrix<ComponentType::F32, 4, 8, MatrixUse::Accumulator, MatrixScope::Wave>;
  Tile::Splat(WaveActiveMax(x)).InterlockedAccumulate(Out, 256, 32, MatrixLayout::RowMajor);
}
#endif

// No result is used. Now and then a thread loads what it has just added.
[numthreads(64, 1, 1)]
void words(uint id : SV_DispatchThreadID, uint group : SV_GroupID) {
  uint hash = work(id, group), unused;
  Out.InterlockedCompareStore(4 * (hash % 61), 0, id);
  Out.InterlockedExchange(256 + 4 * (hash % 61), id, unused);
  Out.InterlockedAdd64(512, hash);
  if (id % 5000 == 0) {
    uint own = 1024 + 4 * (id / 5000);
    Out.InterlockedAdd(own, 5);
    Out.Store(own, 3 * Out.Load(own));
  }
}

groupshared uint Served;

// Each thread writes its number at a place that an atomic gives it. One wave waits for another's.
[WaveSize(32)] [numthreads(96, 1, 1)]
void tickets(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex, uint group : SV_GroupID) {
  if (index == 0) Served = 0;
  GroupMemoryBarrierWithGroupSync();
  uint served = group != 3 || index < 64, ticket;
  while (served == 0) InterlockedOr(Served, 0, served);
  Out.InterlockedAdd(0, 1 + (work(id, group) == 0xdeadbeef), ticket);
  Out.Store(4 + 4 * ticket, id);
  InterlockedOr(Served, 1);
}

// One group fails, while later ones wait for their turn.
[numthreads(1, 1, 1)]
void stray(uint group : SV_GroupID) {
  uint ticket;
  Out.InterlockedAdd(0, 1, ticket);
  if (ticket == 50) {
    RWByteAddressBuffer unbound = ResourceDescriptorHeap[group];
    unbound.Store(0, 1);
  }
}
