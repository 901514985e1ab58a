// Vectors of an odd length above four, which stay whole in DXIL.
// COMPILE long_vectors.dxil: -T cs_6_9 -enable-16bit-types
// COMPILE long_vectors.od.dxil: -T cs_6_9 -enable-16bit-types -Od
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared vector<half, 7> Shared[2];

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  vector<float, 7> x = In.Load<vector<float, 7> >(28 * id);
  Shared[id] = (vector<half, 7>)x;
  GroupMemoryBarrierWithGroupSync();
  vector<float, 7> other = Shared[1 - id];
  vector<float, 7> y = select(x > other, x, -other) + WaveActiveSum(x);
  y[id + 2] = x[6 - id];
  vector<float, 5> summary = {dot(x, other), any(x > 8), all(x > 0), y[0], abs(y)[6]};
  Out.Store(48 * id, y);
  Out.Store(48 * id + 28, summary);
}
