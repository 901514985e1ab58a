// Loads the weights in the layout that they were converted to.
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer Weights : register(t0);
RWByteAddressBuffer Out : register(u0);

using Layer = Matrix<ComponentType::F16, 4, 8, MatrixUse::A, MatrixScope::Thread>;

[numthreads(1, 1, 1)]
void main() {
  Layer layer = Layer::Load<MatrixLayout::MulOptimal>(Weights, 0, 0);
  Out.Store(0, Multiply<half>(layer, (vector<half, 8>)1));
}
