// Runs the network of material.ps.hlsl, with one thread for each pixel.
#include "network.hlsli"

StructuredBuffer<half> Features : register(t1);
RWStructuredBuffer<half4> Colours : register(u0);

[numthreads(64, 1, 1)]
void main(uint pixel : SV_DispatchThreadID) {
  vector<half, 8> features;
  for (uint i = 0; i < 8; ++i)
    features[i] = Features[pixel * 8 + i];
  Colours[pixel] = Shade(features);
}
