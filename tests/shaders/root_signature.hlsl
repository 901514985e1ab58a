// Root constants, root descriptors, a table whose order is not the registers', and the heap.
// COMPILE root_signature.dxil: -T cs_6_6
// COMPILE root_signature.1_0.dxil: -T cs_6_6 -force-rootsig-ver rootsig_1_0
cbuffer Constants : register(b3, space2) { uint First; uint Second; };
StructuredBuffer<uint> Direct : register(t7);
StructuredBuffer<uint> Early : register(t0);
StructuredBuffer<uint> Late : register(t1);
RWStructuredBuffer<uint> Out : register(u0);

[RootSignature("RootFlags(CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED),"
               "RootConstants(num32BitConstants = 2, b3, space = 2), SRV(t7),"
               "DescriptorTable(SRV(t1), SRV(t0)), UAV(u0)")]
[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  ByteAddressBuffer fixed = ResourceDescriptorHeap[9];
  StructuredBuffer<uint> chosen = ResourceDescriptorHeap[NonUniformResourceIndex(First + id)];
  Out[id] = Second + Direct[id] + Early[id] * 10 + Late[id] * 100;
  Out[2 + id] = fixed.Load(4 * id) + chosen[1];
}
