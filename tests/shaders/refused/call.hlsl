// COMPILE call.dxil: -T cs_6_6
RWStructuredBuffer<uint> Out : register(u0);

[noinline] uint twice(uint x) { return 2 * x; }

[numthreads(1, 1, 1)]
void main() { Out[0] = twice(Out[1]); }
