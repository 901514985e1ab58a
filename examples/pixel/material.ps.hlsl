// The pixel shader samples the features. Compile it with -T ps_6_10 -enable-16bit-types.
#include "network.hlsli"

Texture2DArray<float4> Latents : register(t1);
SamplerState Linear : register(s0);

float4 main(float2 uv : TEXCOORD) : SV_Target {
  half4 low = (half4)Latents.Sample(Linear, float3(uv, 0));
  half4 high = (half4)Latents.Sample(Linear, float3(uv, 1));
  return Shade(vector<half, 8>(low, high));
}
