// The array has room for every entry.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  uint squares[8];
  for (uint i = 0; i < Value; ++i)
    squares[i] = i * i;
  Out.Store(thread * 4, squares[thread % 4]);
}
