// The math intrinsics, on a vector of floats and on halves.
// COMPILE math.dxil: -T cs_6_9 -enable-16bit-types
// COMPILE math.6_2.dxil: -T cs_6_2 -enable-16bit-types
StructuredBuffer<float4> In : register(t0);
RWStructuredBuffer<float4> Floats : register(u0);
RWStructuredBuffer<half4> Halves : register(u1);

template <typename T> void apply(RWStructuredBuffer<T> to, T x) {
  T results[] = {sin(x), cos(x), tan(x), asin(x / 4), acos(x / 4), atan(x), sinh(x), cosh(x), tanh(x),
                 exp2(x), log2(abs(x)), sqrt(abs(x)), rsqrt(abs(x)), frac(x), round(x), floor(x),
                 ceil(x), trunc(x)};
  [unroll] for (uint i = 0; i < 18; ++i) to[i] = results[i];
}

[numthreads(1, 1, 1)]
void main() {
  apply(Floats, In[0]);
  apply(Halves, (half4)In[0]);
}
