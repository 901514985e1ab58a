// Typed views whose format has fewer bits than the shader's type.
// COMPILE typed_narrow.dxil: -T cs_6_0
StructuredBuffer<float> Reals : register(t0);
StructuredBuffer<int> Wholes : register(t1);
RWBuffer<float> Halves : register(u0);
RWBuffer<int> Shorts : register(u1);
RWBuffer<uint> Octets : register(u2);

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Halves[id] = Reals[id];
  Shorts[id] = Wholes[id];
  Octets[id] = Wholes[id];
}
