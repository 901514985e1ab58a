// Lanes of one wave that share memory, writers that agree, and hand-overs through atomic operations.
// COMPILE sharing.dxil: -T cs_6_10 -enable-16bit-types
// COMPILE sharing.od.dxil: -T cs_6_10 -enable-16bit-types -Od
enum Scenario {
  OwnWords, LanesStoreTheirIds, PairsStoreTheirIds, LanesStoreOneValue, LanesIncrement, PairsIncrement,
  LanesSetABit, OneLaneAddsTheSum, TwoBranchesStore, ReadNeighbour, ReadNeighbourAfterFence, OverwriteNeighbour,
  TreeWithoutBarriers, WavesStoreAConstant, WavesStoreData, WavesFillOneTable, WavesClearThenAdd, FlagReadEarly,
  FloatMaximum, SharedFloatAdd, Lock, Chain, ChainOnAnotherFlag, ChainWithoutFence, ChainNotCoherent,
  ChainReadsTheFirst, LastGroupResets, WaveSignalsWave, MaximumIfLarger, StoreIfLarger,
};

cbuffer Choice : register(b0) { uint Chosen; uint Offset; };
ByteAddressBuffer In : register(t0);
globallycoherent RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer Other : register(u1);
groupshared uint Shared[16];

static const uint kFlags = 1024;

void wait_for(uint flag) {
  uint seen = 0;
  [allow_uav_condition] while (seen == 0) Out.InterlockedOr(kFlags + 4 * flag, 0, seen);
}

[WaveSize(4)] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {
  Shared[id] = Shared[id + 8] = 0;
  GroupMemoryBarrierWithGroupSync();
  // Each wave has eight words of its own.
  const uint lane = id % 4, base = id / 4 * 8;
  uint seen = 0, unused;
  switch (Chosen) {
    case OwnWords: Shared[base + lane] = id; seen = Shared[base + lane + Offset]; break;
    case LanesStoreTheirIds: Shared[base] = id; break;
    case PairsStoreTheirIds: Shared[base + lane / 2] = id; break;
    case LanesStoreOneValue: Shared[base + lane / 2] = In.Load(0); break;
    case LanesIncrement: Shared[base] += 1; break;
    case PairsIncrement: Shared[base + lane / 2] += 1; break;
    case LanesSetABit: Shared[base] |= 4; break;
    case OneLaneAddsTheSum: {
      const uint sum = WaveActiveSum(Shared[base] + id);
      if (lane == 0) Shared[base] = sum; break;
    }
    case TwoBranchesStore:
      if (lane == 0) Shared[base] = 1;
      if (lane == 1) Shared[base + Offset] = 2;
      break;
    case ReadNeighbour: Shared[base + lane] = id; seen = Shared[base + (lane ^ 1)]; break;
    case ReadNeighbourAfterFence:
      Shared[base + lane] = id; GroupMemoryBarrier(); seen = Shared[base + (lane ^ 1)]; break;
    case OverwriteNeighbour: seen = Shared[base + (lane ^ 1)]; Shared[base + lane] = id; break;
    case TreeWithoutBarriers:
      for (uint step = 4; step > 0; step /= 2)
        if (lane < step) Shared[base + lane] += Shared[base + lane + step] + 1;
      break;
    case WavesStoreAConstant: Out.Store(0, 7); break;
    case WavesStoreData: Out.Store(0, In.Load(0)); break;
    case WavesFillOneTable: Shared[lane] = lane + 1; seen = Shared[lane + Offset]; break;
    case WavesClearThenAdd: if (lane == 0) { Shared[0] = Offset; InterlockedAdd(Shared[0], 1); } break;
    case FlagReadEarly: if (id == 0) Shared[0] = 1; seen = Shared[Offset]; break;
    case FloatMaximum: {
      uint old = Out.Load(0), guess = ~old;
      [allow_uav_condition] while (guess != old && asfloat(old) < id) {
        guess = old;
        Out.InterlockedCompareExchange(0, guess, asuint((float)id), old);
      }
      break;
    }
    case SharedFloatAdd:
      [allow_uav_condition] for (bool is_done = false; !is_done;) {
        const uint guess = Shared[0];
        uint old;
        InterlockedCompareExchange(Shared[0], guess, asuint(asfloat(guess) + 1), old);
        is_done = old == guess;
      }
      break;
    case Lock:
      [allow_uav_condition] for (bool is_done = lane != 0; !is_done;) {
        uint holder;
        Out.InterlockedCompareExchange(kFlags, 0, 1, holder);
        is_done = holder == 0;
        if (is_done) {
          Out.Store(0, Out.Load(0) + 1);
          DeviceMemoryBarrier();
          Out.InterlockedExchange(kFlags, 0, unused);
        }
      }
      break;
    case Chain:
    case ChainOnAnotherFlag:
    case ChainWithoutFence:
    case ChainNotCoherent:
    case ChainReadsTheFirst:
      if (id != 0) break;
      if (group > 0) {
        if (Chosen == ChainOnAnotherFlag) Out.InterlockedOr(kFlags + 4 * (64 + group), 1);
        wait_for(Chosen == ChainOnAnotherFlag ? 64 + group : group - 1);
        const uint from = Chosen == ChainReadsTheFirst ? 0 : 4 * (group - 1);
        if (Chosen == ChainNotCoherent) seen = Other.Load(from); else seen = Out.Load(from);
      }
      if (Chosen == ChainNotCoherent) Other.Store(4 * group, seen + 1); else Out.Store(4 * group, seen + 1);
      if (Chosen != ChainWithoutFence) DeviceMemoryBarrier();
      Out.InterlockedOr(kFlags + 4 * group, 1);
      break;
    case LastGroupResets:
      if (id != 0) break;
      Out.InterlockedAdd(kFlags, 1, seen);
      if (seen == 3) Out.Store(kFlags, 0);
      break;
    case MaximumIfLarger: if (Out.Load(0) < id) Out.InterlockedMax(0, id); break;
    case StoreIfLarger: if (Out.Load(0) < id) { Out.InterlockedMax(0, id); Shared[id] = 1; } break;
    case WaveSignalsWave:
      if (id == 0) { Shared[1] = 5; GroupMemoryBarrier(); InterlockedOr(Shared[0], 1); }
      if (id != 4) break;
      [allow_uav_condition] while (seen == 0) InterlockedOr(Shared[0], 0, seen);
      seen = Shared[1];
      break;
  }
  GroupMemoryBarrierWithGroupSync();
  Out.Store(2048 + 4 * (8 * group + id), seen + Shared[id]);
}
