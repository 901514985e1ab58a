// Each entry point gives an output that depends on the wave size in its own way.
// COMPILE wave_size.dxil: -T cs_6_0
// COMPILE wave_size.sum.dxil: -T cs_6_0 -E sum
// COMPILE wave_size.tickets.dxil: -T cs_6_0 -E tickets
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

[numthreads(1, 1, 1)]
void main() { Out.Store(0, WaveGetLaneCount()); }

groupshared float Sums[64];

// Each group adds up 64 floats, wave by wave, so only the order of the additions changes.
[numthreads(64, 1, 1)]
void sum(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex, uint group : SV_GroupID) {
  float of_wave = WaveActiveSum(asfloat(In.Load(id * 4)));
  Sums[index] = WaveIsFirstLane() ? of_wave : 0;
  GroupMemoryBarrierWithGroupSync();
  if (index != 0)
    return;
  float total = 0;
  for (uint i = 0; i < 64; ++i)
    total += Sums[i];
  Out.Store(group * 4, asuint(total * 3));
}

// Threads take numbers in whatever order they come.
[numthreads(128, 1, 1)]
void tickets(uint index : SV_GroupIndex) {
  uint ticket;
  Out.InterlockedAdd(0, 1, ticket);
  Out.Store(4 + index * 4, ticket);
}
