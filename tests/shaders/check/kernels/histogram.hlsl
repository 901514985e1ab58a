// Counts in a local array, then in group-shared memory, and last in the buffer.
// COMPILE histogram.dxil: -T cs_6_10
StructuredBuffer<uint> In;
RWStructuredBuffer<uint> Out;
groupshared uint Counts[16];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex, uint thread : SV_DispatchThreadID) {
  if (id < 16) Counts[id] = 0;
  uint own[16];
  [loop] for (uint i = 0; i < 16; ++i) own[i] = 0;
  [loop] for (uint j = 0; j < 8; ++j) ++own[In[8 * thread + j] % 16];
  GroupMemoryBarrierWithGroupSync();
  [loop] for (uint k = 0; k < 16; ++k) InterlockedAdd(Counts[k], own[k]);
  GroupMemoryBarrierWithGroupSync();
  if (id < 16) InterlockedAdd(Out[id], Counts[id]);
}
