// COMPILE texture.dxil: -T cs_6_0
// COMPILE texture.heap.dxil: -T cs_6_6 -D HEAP -Zi -Qembed_debug
RWTexture2D<float> Image : register(u2, space1);

[numthreads(1, 1, 1)]
void main() {
#ifdef HEAP
  RWTexture2D<float> Image = ResourceDescriptorHeap[0];
#endif
  Image[uint2(0, 0)] = 1;
}
