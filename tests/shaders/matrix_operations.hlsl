// With dialects.hlsl and matrix_arrays.hlsl, every LinAlg operation.
// COMPILE matrix_operations.dxil: -T cs_6_10 -enable-16bit-types
// COMPILE matrix_operations.od.dxil: -T cs_6_10 -enable-16bit-types -Od
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer Outer : register(u1);
groupshared half Shared[32];

using A = Matrix<ComponentType::F16, 4, 8, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F16, 8, 4, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 4, 4, MatrixUse::Accumulator, MatrixScope::Wave>;
using Weights = Matrix<ComponentType::F16, 4, 8, MatrixUse::A, MatrixScope::Thread>;

[WaveSize(4)] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  A::Load(In, 0, 16, MatrixLayout::RowMajor).Store(Shared, 0, 8, MatrixLayout::RowMajor);
  GroupMemoryBarrierWithGroupSync();
  A a = A::Load(Shared, 0, 8, MatrixLayout::RowMajor);
  B b = a.Cast<ComponentType::F16, MatrixUse::B, true>();
  for (uint i = 0; i < b.Length(); ++i) {
    uint2 place = b.GetCoordinate(i);
    b.Set(i, b.Get(i) + (half)(place.x + 10 * place.y));
  }
  Sum product = Multiply<ComponentType::F32>(a, b);
  product.InterlockedAccumulate(Out, 0, 16, MatrixLayout::ColMajor);

  vector<half, 8> x = In.Load<vector<half, 8> >(16 * id);
  half4 y = Multiply<half>(Weights::Load<MatrixLayout::RowMajor>(In, 0, 16), x);
  Out.Store(64 + 16 * id, (float4)y);
  uint2 bytes = Convert<ComponentType::I8, ComponentType::F16>(x * 40).Data;
  Out.Store(128 + 16 * id, (float4)unpack_s8s32((int8_t4_packed)bytes.y));
  if (id == 0) Out.Store(192, AccumulatorLayout() == MatrixUse::A ? 1.0 : 2.0);
  OuterProduct<ComponentType::F32>(y, x).InterlockedAccumulate(Outer, 0);
}
