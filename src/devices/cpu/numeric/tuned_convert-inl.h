// Part of tuned.cpp: conversions that pass exactly through F32 or I32, and additions.

HWY_BEFORE_NAMESPACE();
namespace tilecheck::cpu::HWY_NAMESPACE {

struct BFloats {
  using Stored = std::uint16_t;
  using Lane = float;

  template <typename D>
  static HWY_INLINE hn::Vec<D> load(D d, const std::uint8_t* data) {
    const hn::RebindToUnsigned<D> bits;
    const auto value =
        hn::BitCast(d, hn::ShiftLeft<16>(Lanes<std::uint16_t, std::uint32_t>::load(bits, data)));
    const auto quiet_bit = hn::BitCast(d, hn::Set(bits, 0x00400000));
    return hn::Or(value, hn::IfThenElseZero(hn::IsNaN(value), quiet_bit));
  }
};

template <ComponentType kType>
void widen_fp8(std::uint8_t* to, const std::uint8_t* from, const std::uint8_t* /*b*/,
               const std::uint8_t* /*c*/, std::size_t count) {
  static const std::array<std::uint32_t, 256> kWidened = [] {
    std::array<std::uint32_t, 256> codes{};
    for (std::uint32_t code = 0; code < codes.size(); ++code) {
      codes[code] = encode(format_of(ComponentType::F32), decode(format_of(kType), code));
    }
    return codes;
  }();
  for (std::size_t i = 0; i < count; ++i) write_unaligned(to + 4 * i, kWidened[from[i]]);
}

// To F32, from the narrower types, all of whose values it holds.
inline ElementwiseFunction widening(ComponentType type) {
  using enum ComponentType;
  switch (type) {
    case F16: return unary<Halves, Floats>(Same{});
    case BFloat16: return unary<BFloats, Floats>(Same{});
    case I8: return unary<Lanes<std::int8_t, float>, Floats>(Same{});
    case U8: return unary<Lanes<std::uint8_t, float>, Floats>(Same{});
    case I16: return unary<Lanes<std::int16_t, float>, Floats>(Same{});
    case U16: return unary<Lanes<std::uint16_t, float>, Floats>(Same{});
    case E4M3FN: return widen_fp8<E4M3FN>;
    case E5M2: return widen_fp8<E5M2>;
    default: return nullptr;
  }
}

// Highway's saturating narrowing of 32 bits to U8 is wrong beyond 32767 on some targets.
template <typename Narrow>
struct Clamp {
  template <typename D>
  HWY_INLINE hn::Vec<D> operator()(D d, hn::Vec<D> value) const {
    using Limits = std::numeric_limits<Narrow>;
    return hn::Clamp(value, hn::Set(d, Limits::min()), hn::Set(d, Limits::max()));
  }
};

template <typename Narrow>
struct Quantise {
  template <typename D>
  HWY_INLINE auto operator()(D /*tag*/, hn::Vec<D> value) const {
    return Clamp<Narrow>{}(hn::RebindToSigned<D>(), to_int(hn::Round(value)));
  }
};

template <typename Narrow>
using NarrowInts = Lanes<Narrow, std::int32_t>;

inline ElementwiseFunction from_f32(ComponentType type, Rounding rounding) {
  using enum ComponentType;
  switch (type) {
    case F16: return rounding == Rounding::NearestEven ? unary<Floats, Halves>(Same{}) : nullptr;
    case I8: return unary<Floats, NarrowInts<std::int8_t>>(Quantise<std::int8_t>{});
    case U8: return unary<Floats, NarrowInts<std::uint8_t>>(Quantise<std::uint8_t>{});
    case I32: return unary<Floats, Ints>(Quantise<std::int32_t>{});
    default: return nullptr;
  }
}

inline ElementwiseFunction from_i32(ComponentType type) {
  using enum ComponentType;
  switch (type) {
    case F32: return unary<Ints, Floats>(IntToFloat{});
    // What F32 rounds is far beyond the range of F16.
    case F16: return unary<Ints, Halves>(IntToFloat{});
    case I8: return unary<Ints, NarrowInts<std::int8_t>>(Clamp<std::int8_t>{});
    case U8: return unary<Ints, NarrowInts<std::uint8_t>>(Clamp<std::uint8_t>{});
    default: return nullptr;
  }
}

inline bool try_convert(MutableElements to, Elements from, std::size_t count,
                        const Arithmetic& arithmetic) {
  using enum ComponentType;
  if (to.type == from.type) return false;
  const Rounding rounding =
      is_float(from.type) ? arithmetic.rounding_to(to.type) : Rounding::NearestEven;
  const ElementwiseFunction widen = widening(from.type);
  const ElementwiseFunction narrow =
      from.type == I32 ? from_i32(to.type) : from_f32(to.type, rounding);

  if (widen != nullptr && to.type == F32) {
    widen(to.data, from.data, nullptr, nullptr, count);
    return true;
  }
  if (narrow != nullptr && (from.type == F32 || from.type == I32)) {
    narrow(to.data, from.data, nullptr, nullptr, count);
    return true;
  }
  if (widen == nullptr || narrow == nullptr) return false;
  HWY_ALIGN std::array<float, 512> floats;
  for (std::size_t done = 0; done < count; done += floats.size()) {
    const std::size_t run = std::min(floats.size(), count - done);
    widen(bytes_of(floats.data()), from.data + done * size_of(from.type), nullptr, nullptr, run);
    narrow(to.data + done * size_of(to.type), bytes_of(floats.data()), nullptr, nullptr, run);
  }
  return true;
}

inline bool try_add(MutableElements total, const std::uint8_t* addend, std::size_t count,
                    const Arithmetic& arithmetic) {
  using enum ComponentType;
  const bool nearest = arithmetic.sum_rounding == Rounding::NearestEven;
  ElementwiseFunction function = nullptr;
  if (total.type == I32 || total.type == U32) {
    function = int_function(Op::Add);
  } else if (total.type == F16 && nearest) {
    function = float_function<Halves>(Op::FAdd);
  } else if (total.type == F32 && nearest && arithmetic.subnormals == Subnormals::Keep) {
    function = float_function<Floats>(Op::FAdd);
  } else {
    return false;
  }
  function(total.data, total.data, addend, nullptr, count);
  return true;
}

}  // namespace tilecheck::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
