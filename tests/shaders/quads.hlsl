// In a group with two even dimensions a quad is a 2x2 square, even if a row is wider than a wave.
// COMPILE quads.dxil: -T cs_6_8
RWStructuredBuffer<uint> Out : register(u0);

[WaveSize(4, 128, 4)] [numthreads(6, 2, 2)]
void main(uint3 place : SV_GroupThreadID, uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  uint label = place.z * 100 + place.y * 10 + id.x;
  float height = place.x * place.x * (place.y + 1);
  Out[index] = QuadReadAcrossX(label);
  Out[24 + index] = QuadReadAcrossY(label);
  Out[48 + index] = QuadReadAcrossDiagonal(label);
  Out[72 + index] = QuadReadLaneAt(label, 2);
  Out[96 + index] = QuadAny(label == 3) + 2 * QuadAll(label != 114);
  Out[120 + index] = ddx_fine(height) * 100 + ddy_fine(height);
  Out[144 + index] = ddx_coarse(height) * 100 + ddy_coarse(height);
}
