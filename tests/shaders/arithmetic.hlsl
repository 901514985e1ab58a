// The operations that the reader composes out of others, on inputs that the compiler cannot see.
// COMPILE arithmetic.dxil: -T cs_6_9 -enable-16bit-types -Gis
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint classes(float x) { return isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnormal(x); }

[numthreads(6, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint u = In[id], v = In[(id + 1) % 6];
  float x = asfloat(u), y = asfloat(v);
  uint64_t wide = (uint64_t)u << 32 | v;
  uint low, high;
  asuint(asdouble(v, u & 0x7FEFFFFF) * 1.0L, low, high);
  uint results[] = {
    classes(x),
    (x < y) + 2 * !(x >= y) + 4 * (x != y) + 8 * (x == x),
    firstbitlow(u),
    firstbithigh(u),
    firstbithigh((int)u),
    firstbithigh(wide),
    firstbithigh((uint16_t)u),
    countbits(wide),
    reversebits(u),
    isnan(x) ? 1 : f32tof16(x),
    asuint(f16tof32(u & 0x3FFF)),
    dot4add_u8packed(u, v, 1),
    dot4add_i8packed(u, v, -1),
    msad4(u, uint2(v, 0), 3).x,
    pack_clamp_s8(int4(u, v, u & 63, -5)),
    pack_clamp_u8(unpack_s8s16((int8_t4_packed)u)),
    AddUint64(uint2(u, 1), uint2(v, 2)).y,
    low ^ high,
    (uint)((int64_t)wide / 1000003),
    (int16_t)u >> 3,
    dot2add(half2(u & 7, 0.5), half2(3, v & 14), 100),
    dot(float3(u & 7, 2, 3), float3(5, v & 7, 7)),
  };
  [unroll] for (uint i = 0; i < 22; ++i) Out[i * 6 + id] = results[i];
}
