// Atomics of several waves and groups, on every kind of memory.
// COMPILE atomics.dxil: -T cs_6_8
RWByteAddressBuffer Raw : register(u0);
RWStructuredBuffer<int2> Structured : register(u1);
RWBuffer<uint> Typed : register(u2);

groupshared int Lowest;
groupshared uint Owner;
groupshared uint64_t Total;

[WaveSize(4, 128, 4)] [numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex, uint group : SV_GroupID) {
  if (index == 0) { Lowest = 0; Owner = 77; Total = 0; }
  GroupMemoryBarrierWithGroupSync();
  uint old;
  InterlockedMin(Lowest, 3 - (int)id);
  InterlockedAdd(Total, (uint64_t)id << 32);
  InterlockedCompareExchange(Owner, 77, 5, old);
  if (old == 77) Raw.InterlockedAdd(0, 1);  // One thread of each group wins.
  Barrier(GROUP_SHARED_MEMORY, GROUP_SYNC | GROUP_SCOPE);

  Raw.InterlockedOr(4, 1u << id);
  Raw.InterlockedAdd64(8, Total);
  Raw.InterlockedCompareStore(16, 0, Owner);
  Raw.InterlockedExchange(20, 9, old);
  Raw.InterlockedAdd(24, old);  // Every thread but the first sees 9.
  InterlockedMin(Structured[group].y, Lowest);
  InterlockedMax(Structured[group].x, (int)id - 4);
  InterlockedXor(Typed[id % 2], id * id);
  InterlockedMax(Typed[2], 4 - id);
}
