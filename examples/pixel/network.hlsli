// A neural material: eight features in, sixteen hidden values, and a colour out.
#include <dx/linalg.h>
using namespace dx::linalg;

ByteAddressBuffer Weights : register(t0);

using Hidden = Matrix<ComponentType::F16, 16, 8, MatrixUse::A, MatrixScope::Thread>;
using Output = Matrix<ComponentType::F16, 4, 16, MatrixUse::A, MatrixScope::Thread>;

half4 Shade(vector<half, 8> features) {
  vector<half, 16> h = Multiply<half>(Hidden::Load<MatrixLayout::RowMajor>(Weights, 0, 16), features);
  h = max(h, (vector<half, 16>)0);
  return Multiply<half>(Output::Load<MatrixLayout::RowMajor>(Weights, 256, 32), h);
}
