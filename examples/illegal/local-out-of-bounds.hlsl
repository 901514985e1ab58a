// The loop fills more entries than the array has.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  uint squares[4];
  for (uint i = 0; i < Value; ++i)
    squares[i] = i * i;
  Out.Store(thread * 4, squares[thread % 4]);
}
