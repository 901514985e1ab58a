// What goes wrong at some wave sizes only.
// COMPILE sizes.dxil: -T cs_6_10 -enable-16bit-types
enum Scenario {
  SumByWaves, ShiftByLanes, StepByLanes, FloatSum, SumOfOneWave, Compaction, CompactionBesideASum,
  NeighbourInWave, LanesUpToAConstant, PackedSumOfOneWave, RoundedSumOfOneWave,
};

cbuffer Choice : register(b0) { uint Chosen; uint Offset; uint Stride; float Value; };
RWByteAddressBuffer Out : register(u0);
groupshared float Partial[32];
groupshared uint Words[128];

[numthreads(128, 1, 1)]
void main(uint id : SV_GroupIndex) {
  const uint lanes = WaveGetLaneCount();
  const float x = Value / (id + 1);
  switch (Chosen) {
    case SumByWaves:
    case FloatSum: {
      const float sum = WaveActiveSum(Chosen == FloatSum ? x : 1);
      if (WaveIsFirstLane()) Partial[Offset + GetGroupWaveIndex()] = sum;
      GroupMemoryBarrierWithGroupSync();
      float total = 0;
      for (uint wave = 0; wave < GetGroupWaveCount(); ++wave) total += Partial[Offset + wave];
      if (id == 0) Out.Store(0, total);
      break;
    }
    case ShiftByLanes: Out.Store(4 * id, WaveReadLaneAt(1 + id / 128, Offset)); break;
    case StepByLanes:
      for (uint i = 0; i < 64; i += lanes / Offset) Out.Store(4 * id, Out.Load(4 * (id + Stride)) | 1);
      break;
    case SumOfOneWave: { const float sum = WaveActiveSum(x); if (id == 0) Out.Store(0, sum); break; }
    case Compaction:
    case CompactionBesideASum: {
      const bool keeps = id % 3 == 0;
      const uint count = WaveActiveCountBits(keeps);
      uint first = 0;
      if (WaveIsFirstLane()) Out.InterlockedAdd(0, count, first);
      const uint slot = WaveReadLaneFirst(first) + WavePrefixCountBits(keeps);
      if (keeps) Out.Store(8 + 4 * slot, id);
      if (Chosen == CompactionBesideASum && id == 0) Out.Store(4, count);
      break;
    }
    case PackedSumOfOneWave: Out.Store(4 * id, f32tof16(WaveActiveSum(x)) << 16 | f32tof16(x)); break;
    case RoundedSumOfOneWave: Out.Store(4 * id, (uint)(1e7 * WaveActiveSum(x))); break;
    case LanesUpToAConstant: Out.Store(4 * id, min(lanes, Offset)); break;
    case NeighbourInWave: Words[id] = id; GroupMemoryBarrier(); Out.Store(4 * id, Words[id ^ Offset]); break;
  }
}
