// Wave operations in a group of two waves, and the ids that go with them.
// COMPILE waves.dxil: -T cs_6_10
RWStructuredBuffer<int> Out : register(u0);

[WaveSize(4, 128, 4)] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  int x = 5 - 2 * (int)id;
  uint4 parity = WaveMatch(id % 2);
  int results[] = {
    GetGroupWaveIndex() * 1000 + GetGroupWaveCount() * 100 + WaveGetLaneCount() * 10 + WaveGetLaneIndex(),
    WaveIsFirstLane() + 2 * WaveActiveAnyTrue(x < 0) + 4 * WaveActiveAllTrue(x < 0) + 8 * WaveActiveAllEqual(id / 4),
    WaveActiveBallot(id % 3 == 0).x,
    WaveReadLaneAt(x, 3 - id % 4),
    WaveActiveMin(x),
    WaveActiveMin((uint)x),
    (int)WaveActiveMax(x * 1.5),
    WaveActiveProduct(x),
    WaveActiveBitXor((uint)x) + WaveActiveBitOr(id) * 100 + WaveActiveBitAnd(id) * 1000,
    WavePrefixSum(x),
    WavePrefixProduct(x),
    WavePrefixCountBits(id != 1),
    parity.x,
    WaveMultiPrefixSum(x, parity),
    WaveMultiPrefixCountBits(x > 0, parity),
    (int)(WaveActiveSum((uint64_t)id << 40) >> 39),
  };
  [unroll] for (uint i = 0; i < 16; ++i) Out[i * 8 + id] = results[i];
}
