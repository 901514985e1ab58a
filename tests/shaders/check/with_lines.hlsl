// A race in an unrolled loop, built with debug information.
// COMPILE with_lines.dxil: -T cs_6_6 -Zi -Qembed_debug
RWByteAddressBuffer Out : register(u0);
groupshared uint Shared[16];

[WaveSize(4)] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Shared[id] = Shared[id + 8] = 0;
  GroupMemoryBarrierWithGroupSync();
  [unroll] for (uint i = 0; i < 2; ++i) {
    Shared[8 * i + id] = id + i;
    Out.Store(4 * (8 * i + id), Shared[8 * i + 7 - id]);
  }
}
