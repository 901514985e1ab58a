// Only the threads that have a word write.
RWByteAddressBuffer Out : register(u0);
cbuffer Values : register(b0) { uint Value; };

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  if (thread < Value)
    Out.Store(4032 + thread * 4, thread);
}
