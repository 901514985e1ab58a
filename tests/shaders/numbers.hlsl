// The same arithmetic in every type. Each thread takes one pair of inputs.
// COMPILE numbers.dxil: -T cs_6_2 -enable-16bit-types -Gis
StructuredBuffer<int64_t> Whole : register(t0);
StructuredBuffer<double> Real : register(t1);
RWStructuredBuffer<int64_t> Integers : register(u0);
RWStructuredBuffer<double> Reals : register(u1);

template <typename T> void integers(uint row, uint id) {
  T a = (T)Whole[2 * id], b = (T)Whole[2 * id + 1];
  T results[] = {a + b, a - b, a * b, a / b, a % b, a << b, a >> b, a & b, a | b, a ^ ~b,
                 min(a, b), max(a, b), mad(a, b, a), (T)(a < b), (T)(a >= b)};
  [unroll] for (uint i = 0; i < 15; ++i) Integers[(row * 4 + id) * 15 + i] = results[i];
}

template <typename T> void reals(uint row, uint id) {
  T a = (T)Real[2 * id], b = (T)Real[2 * id + 1];
  T results[] = {a + b, a - b, a * b, a / b, min(a, b), max(a, b), abs(a), saturate(b), -a,
                 (T)(int)a, (T)(uint)abs(b), (T)(a <= b)};
  [unroll] for (uint i = 0; i < 12; ++i) Reals[(row * 4 + id) * 12 + i] = results[i];
}

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  integers<int16_t>(0, id);
  integers<uint16_t>(1, id);
  integers<int>(2, id);
  integers<uint>(3, id);
  integers<int64_t>(4, id);
  integers<uint64_t>(5, id);
  reals<half>(0, id);
  reals<float>(1, id);
  reals<double>(2, id);
  // What rounding took from the product, which only a fused operation can tell.
  double a = Real[2 * id], b = Real[2 * id + 1];
  Reals[144 + id] = fma(a, b, -(a * b));
}
