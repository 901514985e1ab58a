// A softmax of a row that is wholly masked subtracts one infinity from another.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[WaveSize(32)] [numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  const float score = thread < Value ? thread : -1.#INF;
  const float weight = exp(score - WaveActiveMax(score));
  Out.Store(thread * 4, weight / WaveActiveSum(weight));
}
