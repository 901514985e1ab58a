// COMPILE accepted.dxil: -T cs_6_10 -Zi -Qembed_debug
RWByteAddressBuffer Out : register(u0);
cbuffer Choice : register(b0) { uint Chosen; uint Offset; };

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Out.Store(Offset, id);  // tilecheck: accept overflow, data-race because any lane may win
  Out.Store(4096 + 4 * id, id);  // tilecheck: accept data-race
}
