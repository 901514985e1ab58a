// Never ends while the first word is zero.
// COMPILE endless.dxil: -T cs_6_0
RWByteAddressBuffer Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  for (uint turn = 0; Out.Load(0) == 0; ++turn)
    Out.Store(4, turn);
}
