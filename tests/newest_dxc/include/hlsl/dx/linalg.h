// A stand-in for the dx/linalg.h of the main-renumbered dialect, with the calls that the cases
// write. It is built on the builtins of the main dialect. What those cannot say, it leaves as marks
// for bin/dxc to turn into operands.
#pragma dxc diagnostic ignored "-Whlsl-groupshared-202x"

namespace dx {
namespace linalg {

struct ComponentType {
  enum Value { I16 = 2, U16, I32, U32, I64, U64, F16, F32, F64, I8 = 19, U8, F8_E4M3FN, F8_E5M2, BFloat16 };
};
struct MatrixUse { enum Value { A, B, Accumulator }; };
struct MatrixScope { enum Value { Thread, Wave, ThreadGroup }; };
struct MatrixLayout {
  enum Value { RowMajor, ColMajor, MulOptimal, MulOptimalTranspose, OuterProductOptimal, OuterProductOptimalTranspose };
};
using Component = ComponentType::Value;
using Layout = MatrixLayout::Value;

static const uint kSignMark = 777000;
static const uint kNoTargetMark = 777002;

template <bool kHolds, typename T = void> struct When {};
template <typename T> struct When<true, T> { using Is = T; };

// The scalar that carries a component type, and how many elements it holds.
template <Component C> struct Carrier {
  using Scalar = uint;
  static const int kHolds = C == ComponentType::BFloat16 ? 2 : 4;
};
// What a scalar, or each scalar of a vector, is. A packed word has no component type.
template <typename T> struct Number {
  static const int kComponent = 0;
  static const bool kSigned = false;
  static const bool kInteger = true;
};
template <typename T, int N> struct Number<vector<T, N> > : Number<T> {};

#define STAND_IN_NATIVE(name, T, is_signed, is_integer)       \
  template <> struct Carrier<ComponentType::name> {           \
    using Scalar = T;                                         \
    static const int kHolds = 1;                              \
  };                                                          \
  template <> struct Number<T> {                              \
    static const int kComponent = ComponentType::name;        \
    static const bool kSigned = is_signed;                    \
    static const bool kInteger = is_integer;                  \
  };
STAND_IN_NATIVE(I16, int16_t, true, true)
STAND_IN_NATIVE(U16, uint16_t, false, true)
STAND_IN_NATIVE(I32, int, true, true)
STAND_IN_NATIVE(U32, uint, false, true)
STAND_IN_NATIVE(I64, int64_t, true, true)
STAND_IN_NATIVE(U64, uint64_t, false, true)
STAND_IN_NATIVE(F16, half, true, false)
STAND_IN_NATIVE(F32, float, true, false)
STAND_IN_NATIVE(F64, double, true, false)

template <Component C, typename T, int N> struct InterpretedVector { vector<T, N> Data; };
template <Component C, int N> struct VectorRef { ByteAddressBuffer Buffer; uint Offset; };

template <Component C, int N> struct Holding {
  static const int kScalars = (N + Carrier<C>::kHolds - 1) / Carrier<C>::kHolds;
  using Vector = vector<typename Carrier<C>::Scalar, kScalars>;
  using Interpreted = InterpretedVector<C, typename Carrier<C>::Scalar, kScalars>;
};

template <Component C, int N>
InterpretedVector<C, uint, N> MakeInterpretedVector(vector<uint, N> words) {
  InterpretedVector<C, uint, N> made = {words};
  return made;
}

template <Component To, Component From, typename T, int N>
typename When<To != From, typename Holding<To, N * Carrier<From>::kHolds>::Interpreted>::Is
Convert(vector<T, N> input) {
  typename Holding<To, N * Carrier<From>::kHolds>::Interpreted made;
  __builtin_LinAlg_Convert(made.Data, input, From, To);
  return made;
}

template <Component To, Component From, typename T, int N>
typename When<To == From, InterpretedVector<To, T, N> >::Is Convert(vector<T, N> input) {
  InterpretedVector<To, T, N> made = {input};
  return made;
}

template <Component C, int M, int N, MatrixUse::Value U, MatrixScope::Value S> struct Matrix {
  using Scalar = typename Carrier<C>::Scalar;
  using Handle = __builtin_LinAlgMatrix [[__LinAlgMatrix_Attributes(C, M, N, U, S)]];
  Handle handle;

  static const uint kShorterSide = 4 * Holding<C, (M < N ? M : N)>::kScalars;
  static const uint kAlign = kShorterSide < 16 ? kShorterSide : 16;

  void MarkSign(bool is_signed) { __builtin_LinAlg_MatrixGetCoordinate(handle, kSignMark + is_signed); }

  template <typename T> static Matrix Splat(T value) {
    Matrix made;
    __builtin_LinAlg_FillMatrix(made.handle, value);
    made.MarkSign(Number<T>::kSigned);
    return made;
  }

  template <Component To, MatrixUse::Value ToUse = U, bool kTranspose = false>
  Matrix<To, (kTranspose ? N : M), (kTranspose ? M : N), ToUse, S> Cast() {
    Matrix<To, (kTranspose ? N : M), (kTranspose ? M : N), ToUse, S> made;
    __builtin_LinAlg_CopyConvertMatrix(made.handle, handle, kTranspose);
    return made;
  }

#define STAND_IN_LOAD(Buffer)                                                                     \
  template <uint Align = kAlign> static Matrix Load(Buffer from, uint at, uint stride, Layout layout) { \
    Matrix made;                                                                                  \
    __builtin_LinAlg_MatrixLoadFromDescriptor(made.handle, from, at, stride, layout, Align);      \
    return made;                                                                                  \
  }
  STAND_IN_LOAD(ByteAddressBuffer)
  STAND_IN_LOAD(RWByteAddressBuffer)

  template <Layout L, uint Align = 128> static Matrix Load(ByteAddressBuffer from, uint at, uint stride) {
    return Load<Align>(from, at, stride, L);
  }

  template <uint Align = kAlign> void Store(RWByteAddressBuffer to, uint at, uint stride, Layout layout) {
    __builtin_LinAlg_MatrixStoreToDescriptor(handle, to, at, stride, layout, Align);
  }

  template <uint Align = kAlign>
  void InterlockedAccumulate(RWByteAddressBuffer to, uint at, uint stride, Layout layout) {
    __builtin_LinAlg_MatrixAccumulateToDescriptor(handle, to, at, stride, layout, Align);
  }

  template <uint Align = 128> void InterlockedAccumulate(RWByteAddressBuffer to, uint at) {
    InterlockedAccumulate<Align>(to, at, 0, MatrixLayout::OuterProductOptimal);
  }

  template <typename T, int Size>
  static typename When<Number<T>::kInteger || Number<T>::kComponent == C, Matrix>::Is
  Load(groupshared T from[Size], uint at, uint stride, Layout layout) {
    Matrix made;
    __builtin_LinAlg_MatrixLoadFromMemory(made.handle, from, at, stride, layout);
    return made;
  }

  template <typename T, int Size>
  typename When<Number<T>::kInteger || Number<T>::kComponent == C>::Is
  Store(groupshared T to[Size], uint at, uint stride, Layout layout) {
    __builtin_LinAlg_MatrixStoreToMemory(handle, to, at, stride, layout);
  }

  template <typename T, int Size>
  typename When<Number<T>::kComponent == 0 || Number<T>::kComponent == C>::Is
  InterlockedAccumulate(groupshared T to[Size], uint at, uint stride, Layout layout) {
    __builtin_LinAlg_MatrixAccumulateToMemory(handle, to, kNoTargetMark, at, stride, layout);
  }

  uint Length() { return __builtin_LinAlg_MatrixLength(handle); }
  uint2 GetCoordinate(uint index) { return __builtin_LinAlg_MatrixGetCoordinate(handle, index); }
  void Set(uint index, Scalar value) { __builtin_LinAlg_MatrixSetElement(handle, handle, index, value); }

  Scalar Get(uint index) {
    Scalar value;
    __builtin_LinAlg_MatrixGetElement(value, handle, index);
    return value;
  }

  template <typename Addend> void Accumulate(Addend addend) {
    __builtin_LinAlg_MatrixAccumulate(handle, handle, addend.handle);
  }

  template <typename A, typename B> void MultiplyAccumulate(A a, B b) {
    __builtin_LinAlg_MatrixMatrixMultiplyAccumulate(handle, a.handle, b.handle, handle);
  }
};

MatrixUse::Value AccumulatorLayout() {
  return (MatrixUse::Value)__builtin_LinAlg_MatrixQueryAccumulatorLayout();
}

template <Component C, Component CA, Component CB, int M, int K, int N, MatrixScope::Value S>
Matrix<C, M, N, MatrixUse::Accumulator, S> Multiply(Matrix<CA, M, K, MatrixUse::A, S> a,
                                                    Matrix<CB, K, N, MatrixUse::B, S> b) {
  Matrix<C, M, N, MatrixUse::Accumulator, S> made;
  __builtin_LinAlg_MatrixMatrixMultiply(made.handle, a.handle, b.handle);
  return made;
}

template <Component C, int M, int K, int N, MatrixScope::Value S>
Matrix<C, M, N, MatrixUse::Accumulator, S> Multiply(Matrix<C, M, K, MatrixUse::A, S> a,
                                                    Matrix<C, K, N, MatrixUse::B, S> b) {
  return Multiply<C, C, C, M, K, N, S>(a, b);
}

// A native vector is labelled with its own type.
template <Component C, typename T, int N>
InterpretedVector<C, T, N> Labelled(InterpretedVector<C, T, N> input) { return input; }

template <typename T, int N>
InterpretedVector<(Component)Number<T>::kComponent, T, N> Labelled(vector<T, N> input) {
  InterpretedVector<(Component)Number<T>::kComponent, T, N> made = {input};
  return made;
}

template <Component C, typename T, int N> uint Label(InterpretedVector<C, T, N> input) { return C; }

template <typename Out, typename T, int M> vector<Out, M> BiasOf(vector<T, M> bias) {
  return Convert<(Component)Number<Out>::kComponent, (Component)Number<T>::kComponent>(bias).Data;
}

template <typename Out, Component C, int M> vector<Out, M> BiasOf(VectorRef<C, M> bias) {
  using Stored = typename Holding<C, M>::Vector;
  const Stored stored = bias.Buffer.template Load<Stored>(bias.Offset);
  return (vector<Out, M>)Convert<(Component)Number<Out>::kComponent, C>(stored).Data;
}

template <typename Out, Component C, int M, int K, typename Input>
vector<Out, M> Multiply(Matrix<C, M, K, MatrixUse::A, MatrixScope::Thread> a, Input input) {
  vector<Out, M> made;
  __builtin_LinAlg_MatrixVectorMultiply(made, a.handle, Number<Out>::kSigned, Labelled(input).Data,
                                        Label(Labelled(input)));
  return made;
}

template <typename Out, Component C, int M, int K, typename Input, typename Bias>
vector<Out, M> MultiplyAdd(Matrix<C, M, K, MatrixUse::A, MatrixScope::Thread> a, Input input, Bias bias) {
  vector<Out, M> made;
  __builtin_LinAlg_MatrixVectorMultiplyAdd(made, a.handle, Number<Out>::kSigned, Labelled(input).Data,
                                           Label(Labelled(input)), BiasOf<Out>(bias));
  return made;
}

template <Component C, typename T, int M, int N>
Matrix<C, M, N, MatrixUse::Accumulator, MatrixScope::Thread> OuterProduct(vector<T, M> a, vector<T, N> b) {
  Matrix<C, M, N, MatrixUse::Accumulator, MatrixScope::Thread> made;
  __builtin_LinAlg_MatrixOuterProduct(made.handle, a, b);
  made.MarkSign(Number<T>::kSigned);
  return made;
}

template <uint Align = 64, typename T, int N>
void InterlockedAccumulate(RWByteAddressBuffer to, uint at, vector<T, N> addend) {
  __builtin_LinAlg_VectorAccumulateToDescriptor(to, at, Align, addend);
}

}  // namespace linalg
}  // namespace dx
