// Every lane takes part in the exchange, and only then do some return.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  const uint neighbour = WaveReadLaneAt(thread, thread ^ 1);
  if (thread >= Value) return;
  Out.Store(thread * 4, neighbour);
}
