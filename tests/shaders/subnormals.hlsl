// Arithmetic that takes and gives subnormal floats.
// COMPILE subnormals.dxil: -T cs_6_2
// COMPILE subnormals.preserve.dxil: -T cs_6_2 -denorm preserve
// COMPILE subnormals.ftz.dxil: -T cs_6_2 -denorm ftz
StructuredBuffer<float> In : register(t0);
RWStructuredBuffer<float> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  Out[0] = In[0] * In[1];
  Out[1] = In[2] * In[3];
  Out[2] = In[0] < In[4];
  Out[3] = In[0];
  Out[4] = sqrt(-In[0]);
  Out[5] = log2(-In[0]);
}
