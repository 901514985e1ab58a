// The last lane that stays reads its neighbour, which has returned.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  if (thread >= Value) return;
  const uint neighbour = WaveReadLaneAt(thread, thread ^ 1);
  Out.Store(thread * 4, neighbour);
}
