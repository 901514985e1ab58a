// Takes buffers from beyond an array of them, and from beyond the heap.
// COMPILE hostile_handles.dxil: -T cs_6_6
cbuffer Constants : register(b0) { uint Far; };
RWStructuredBuffer<uint> Pages[2] : register(u0);
RWStructuredBuffer<uint> Next : register(u2);

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  RWStructuredBuffer<uint> heap = ResourceDescriptorHeap[NonUniformResourceIndex(Far + id)];
  Pages[NonUniformResourceIndex(Far + id)][0] = heap[0] + Next[0];
  heap[0] = 7;
}
