// Fits any pipeline, and does nothing.
// COMPILE idle.dxil: -T cs_6_0
[numthreads(1, 1, 1)]
void main() {}
