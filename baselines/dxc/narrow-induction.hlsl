// dxc -T cs_6_0 narrow-induction.hlsl
//
// A legal shader must compile. The optimiser counts the inner loop in two bits, and the validator
// then refuses the type. It compiles with -Od.
//
// DXC main: error: Int type 'i2' has an invalid width.
RWByteAddressBuffer Out : register(u0);
[numthreads(1, 1, 1)]
void main() {
  for (uint i = 0; i < 3; ++i) {
    for (uint j = 0; j < (i + 2) % 4; ++j) { Out.InterlockedAdd(0, 1); Out.InterlockedAdd(4, 1); }
    Out.InterlockedAdd(8, 1);
  }
}
