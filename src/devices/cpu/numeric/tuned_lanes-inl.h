// Part of tuned.cpp, which includes it once for each SIMD target: how scalars of each type move
// between memory and 32-bit lanes, and the loop that applies a function to them.

HWY_BEFORE_NAMESPACE();
namespace tilecheck::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Highway's unaligned loads and stores take any address, but only a typed one.
template <typename T>
const T* as(const std::uint8_t* data) {
  return reinterpret_cast<const T*>(data);
}

template <typename T>
T* as(std::uint8_t* data) {
  return reinterpret_cast<T*>(data);
}

// Scalars that lie in memory as `S` and are computed as `L`.
template <typename S, typename L = S>
struct Lanes {
  using Stored = S;
  using Lane = L;

  template <typename D>
  static HWY_INLINE hn::Vec<D> load(D d, const std::uint8_t* data) {
    const auto stored = hn::LoadU(hn::Rebind<S, D>(), as<S>(data));
    if constexpr (std::is_same_v<S, L>) {
      return stored;
    } else if constexpr (std::is_integral_v<S> && std::is_floating_point_v<L>) {
      return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), stored));
    } else {
      return hn::PromoteTo(d, stored);
    }
  }

  // Narrowing saturates an integer, and rounds a float to nearest even.
  template <typename D>
  static HWY_INLINE void store(hn::Vec<D> value, D d, std::uint8_t* data) {
    if constexpr (std::is_same_v<S, L>) {
      hn::StoreU(value, d, as<S>(data));
    } else {
      const hn::Rebind<S, D> narrow;
      hn::StoreU(hn::DemoteTo(narrow, value), narrow, as<S>(data));
    }
  }
};

using Floats = Lanes<float>;
using Halves = Lanes<hwy::float16_t, float>;
using Ints = Lanes<std::int32_t>;
using Uints = Lanes<std::uint32_t>;
using Bools = Lanes<std::uint8_t, std::int32_t>;

// `Function` takes a tag of In's lanes and then `kArity` vectors.
template <typename In, typename Out, int kArity, typename Function, typename D>
HWY_INLINE void apply_at(D d, std::uint8_t* result, const std::uint8_t* a, const std::uint8_t* b,
                         const std::uint8_t* c, std::size_t index) {
  const hn::Rebind<typename Out::Lane, D> out;
  std::uint8_t* const place = result + index * sizeof(typename Out::Stored);
  const std::size_t at = index * sizeof(typename In::Stored);
  const auto first = In::load(d, a + at);
  if constexpr (kArity == 1) {
    Out::store(Function{}(d, first), out, place);
  } else if constexpr (kArity == 2) {
    Out::store(Function{}(d, first, In::load(d, b + at)), out, place);
  } else {
    Out::store(Function{}(d, first, In::load(d, b + at), In::load(d, c + at)), out, place);
  }
}

// An ElementwiseFunction, except that the result may also be exactly an operand.
template <typename In, typename Out, int kArity, typename Function>
void apply(std::uint8_t* result, const std::uint8_t* a, const std::uint8_t* b,
           const std::uint8_t* c, std::size_t count) {
  const hn::ScalableTag<typename In::Lane> whole;
  const hn::CappedTag<typename In::Lane, 1> one;
  std::size_t i = 0;
#pragma GCC unroll 4
  for (; i < count / hn::Lanes(whole) * hn::Lanes(whole); i += hn::Lanes(whole)) {
    apply_at<In, Out, kArity, Function>(whole, result, a, b, c, i);
  }
#pragma GCC unroll 1
  for (; i < count; ++i) apply_at<In, Out, kArity, Function>(one, result, a, b, c, i);
}

template <typename In, typename Out = In, typename Function>
constexpr ElementwiseFunction unary(Function /*stateless*/) {
  return apply<In, Out, 1, Function>;
}

template <typename In, typename Out = In, typename Function>
constexpr ElementwiseFunction binary(Function /*stateless*/) {
  return apply<In, Out, 2, Function>;
}

struct Same {
  template <typename D>
  HWY_INLINE hn::Vec<D> operator()(D /*tag*/, hn::Vec<D> value) const {
    return value;
  }
};

template <typename V>
HWY_INLINE V canonical(V value) {
  const V nan = hn::Set(hn::DFromV<V>(), std::numeric_limits<float>::quiet_NaN());
  return hn::IfThenElse(hn::IsNaN(value), nan, value);
}

// Toward zero and saturating, and a NaN gives 0.
template <typename V>
HWY_INLINE auto to_int(V value) {
  return hn::ConvertTo(hn::RebindToSigned<hn::DFromV<V>>(),
                       hn::IfThenZeroElse(hn::IsNaN(value), value));
}

}  // namespace tilecheck::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
