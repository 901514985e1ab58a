// The largest score is kept finite, and so is the sum.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  const float score = thread < Value ? thread : -1.#INF;
  const float weight = exp(score - max(WaveActiveMax(score), -1e30));
  Out.Store(thread * 4, weight / max(WaveActiveSum(weight), 1e-30));
}
