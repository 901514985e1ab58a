// DXC loads and stores a 64-bit channel as two halves, but its atomics take it whole.
// COMPILE typed_64.dxil: -T cs_6_6
Buffer<int64_t2> Pairs : register(t0);
RWBuffer<int64_t> Total : register(u0);
RWBuffer<double> Reals : register(u1);

[numthreads(1, 1, 1)]
void main() {
  Total[0] = Pairs[0].x + Pairs[0].y;
  InterlockedAdd(Total[0], (int64_t)3 << 32);
  Reals[1] = Reals[0] * 2;
}
