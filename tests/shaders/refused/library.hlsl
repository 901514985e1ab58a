// Two entry points that need different things, one of them a transposed layout.
// COMPILE library.dxil: -T lib_6_10 -enable-16bit-types
#include <dx/linalg.h>
using namespace dx::linalg;

RaytracingAccelerationStructure Scene : register(t0);
ByteAddressBuffer Weights : register(t1);
RWByteAddressBuffer Out : register(u0);

struct [raypayload] Payload { half4 colour : read(caller, miss) : write(caller, miss); };
using Layer = Matrix<ComponentType::F16, 4, 4, MatrixUse::A, MatrixScope::Thread>;

[shader("raygeneration")]
void generate() {
  RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0, 1), 100};
  Payload payload = {half4(1, 2, 3, 4)};
  TraceRay(Scene, 0, 0xFF, 0, 1, 0, ray, payload);
  OuterProduct<ComponentType::F32>(payload.colour, payload.colour).InterlockedAccumulate(Out, 0);
}

[shader("miss")]
void miss(inout Payload payload) {
  payload.colour = Multiply<half>(Layer::Load<MatrixLayout::MulOptimalTranspose>(Weights, 0, 0), payload.colour);
}
