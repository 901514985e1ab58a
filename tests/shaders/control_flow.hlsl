// Lanes part and meet again. Each wave operation shows which lanes were together.
// COMPILE control_flow.dxil: -T cs_6_0
// COMPILE control_flow.od.dxil: -T cs_6_0 -Od -Zi -Qembed_debug
// COMPILE control_flow.zi.dxil: -T cs_6_6 -Zi -Qembed_debug
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint branch;
  if (id % 3 == 0) branch = WaveActiveSum(id); else branch = 100 + WaveActiveCountBits(true);
  Out[id] = branch;
  Out[8 + id] = WaveActiveSum(branch);

  // The two values trade places on each trip, and each lane makes its own number of trips.
  uint a = 1, b = 20, company = 0;
  [loop] for (uint i = 0; i < id; ++i) {
    uint old = a;
    a = b;
    b = old;
    if (i == 2) continue;
    [loop] for (uint j = 0; j < 4; ++j) {
      if (j > i) break;
      company += WaveActiveCountBits(true);
    }
  }
  Out[16 + id] = a * 1000 + b;
  Out[24 + id] = company;

  // Only the lanes that leave on the same trip may take part in the sum.
  uint peers = 0;
  [loop] for (;;) {
    if (WaveReadLaneFirst(id % 3) == id % 3) {
      peers = WaveActiveSum(1u << id);
      break;
    }
  }
  Out[32 + id] = peers;

  uint chosen = 0;
  switch (id) {
    case 0: case 5: chosen = WaveActiveSum(id + 1); break;
    case 2: return;
    case 7: chosen = 70; break;
    default: chosen = WaveActiveMax(id); break;
  }
  Out[40 + id] = chosen * 10 + WaveActiveCountBits(true);
}
