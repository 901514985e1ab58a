// A stage other than compute that has groups.
// COMPILE mesh.dxil: -T ms_6_10
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer In : register(t0);
struct Vertex { float4 position : SV_Position; };

using Layer = Matrix<ComponentType::F32, 4, 4, MatrixUse::A, MatrixScope::Thread>;

[outputtopology("triangle")] [numthreads(64, 2, 1)]
void main(uint id : SV_GroupIndex, out vertices Vertex corners[128], out indices uint3 faces[128]) {
  SetMeshOutputCounts(128, 128);
  corners[id].position = Multiply<float>(Layer::Load<MatrixLayout::ColMajor>(In, 0, 16), (float4)id);
  faces[id] = id;
}
