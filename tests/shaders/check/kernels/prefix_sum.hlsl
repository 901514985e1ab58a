// Each group's running sums, by shuffles within a wave and group-shared memory between waves.
// COMPILE prefix_sum.dxil: -T cs_6_10
StructuredBuffer<uint> In;
RWStructuredBuffer<uint> Out;
groupshared uint Totals[32];

[numthreads(128, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  const uint lane = WaveGetLaneIndex(), lanes = WaveGetLaneCount(), wave = GetGroupWaveIndex();
  uint sum = In[id];
  [loop] for (uint step = 1; step < lanes; step *= 2) {
    const uint lower = WaveReadLaneAt(sum, lane - step);
    if (lane >= step) sum += lower;
  }
  if (lane == lanes - 1) Totals[wave] = sum;
  GroupMemoryBarrierWithGroupSync();
  uint all = 0;
  [loop] for (uint other = 0; other < GetGroupWaveCount(); ++other) {
    if (other < wave) sum += Totals[other];
    all += Totals[other];
  }
  Out[2 * id] = sum;
  Out[2 * id + 1] = all;
}
