// Minimum-precision numbers take 32 bits in a buffer.
// COMPILE min_precision.dxil: -T cs_6_0
cbuffer Constants : register(b0) { min16float Unused; min16float Scale; min16int Step; };
StructuredBuffer<min16float2> In : register(t0);
RWStructuredBuffer<min16float2> Reals : register(u0);
RWStructuredBuffer<min16int> Integers : register(u1);

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Reals[id] = In[id].yx * Scale;
  Integers[id] = (min16int)In[id].x * Step;
}
