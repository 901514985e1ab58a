// Causal attention for 16 queries a wave, over 32 keys, with the softmax done in group-shared memory.
// COMPILE attention.dxil: -T cs_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer Q, K, V;
RWByteAddressBuffer Out;
groupshared float Scores[2 * 256];
groupshared half Weights[2 * 256];
groupshared float Largest[32], Total[32], Scale[32];

using A = Matrix<ComponentType::F16, 16, 16, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F16, 16, 16, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 16, 16, MatrixUse::Accumulator, MatrixScope::Wave>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;

[WaveSize(32)] [numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex, uint head : SV_GroupID) {
  const uint wave = GetGroupWaveIndex();
  if (id < 32) { Largest[id] = -1.#INF; Total[id] = 0; }
  const A queries = A::Load(Q, (2 * head + wave) * 512, 32, kRows);
  Sum result = Sum::Splat(0);
  [loop] for (uint block = 0; block < 2; ++block) {
    Multiply<ComponentType::F32>(queries, B::Load(K, (2 * head + block) * 512, 32, MatrixLayout::ColMajor))
        .Store(Scores, wave * 256, 16, kRows);
    GroupMemoryBarrierWithGroupSync();
    if (id < 32) {
      float largest = Largest[id], total = 0;
      [loop] for (uint k = 0; k < 16; ++k) {
        if (block * 16 + k > id) Scores[id * 16 + k] = -1.#INF;
        largest = max(largest, Scores[id * 16 + k]);
      }
      [loop] for (uint j = 0; j < 16; ++j) {
        const float weight = exp(Scores[id * 16 + j] - largest);
        Weights[id * 16 + j] = (half)weight;
        total += weight;
      }
      const float scale = exp(Largest[id] - largest);
      Scale[id] = scale;
      Total[id] = Total[id] * scale + total;
      Largest[id] = largest;
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint e = 0; e < result.Length(); ++e)
      result.Set(e, result.Get(e) * Scale[wave * 16 + result.GetCoordinate(e).x]);
    result.MultiplyAccumulate(A::Load(Weights, wave * 256, 16, kRows), B::Load(V, (2 * head + block) * 512, 32, kRows));
  }
  for (uint f = 0; f < result.Length(); ++f)
    result.Set(f, result.Get(f) / Total[wave * 16 + result.GetCoordinate(f).x]);
  result.Store(Out, (2 * head + wave) * 1024, 64, kRows);
}
