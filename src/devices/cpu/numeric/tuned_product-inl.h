// Part of tuned.cpp: products whose sums are a chain of F32 fused multiply-adds in K order.

HWY_BEFORE_NAMESPACE();
namespace tilecheck::cpu::HWY_NAMESPACE {

using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
inline constexpr std::size_t kLanes = hn::MaxLanes(Tag());

// sums = start + a * b, in floats. A null start is zeros.
struct FloatProduct {
  float* sums;
  const float* start;
  const float* a;
  const float* b;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;  // Also the stride of all but `a`.
  std::size_t a_stride;
};

// Keeps a block of sums in registers for the whole of K. The result is their total, which is a NaN
// if any of them is.
template <std::size_t kRows, std::size_t kVectors>
HWY_INLINE Vector multiply_block(const FloatProduct& p, std::size_t row, std::size_t column) {
  const Tag d;
  const std::size_t corner = row * p.columns + column;
  Vector sums[kRows][kVectors];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kRows * kVectors; ++i) {
    const std::size_t at = corner + i / kVectors * p.columns + i % kVectors * kLanes;
    sums[i / kVectors][i % kVectors] =
        p.start != nullptr ? hn::LoadU(d, p.start + at) : hn::Zero(d);
  }

  const float* a = p.a + row * p.a_stride;
  const float* b = p.b + column;
#pragma GCC unroll 2
  for (const float* const end = a + p.depth; a != end; ++a, b += p.columns) {
    Vector b_row[kVectors];
#pragma GCC unroll 16
    for (std::size_t v = 0; v < kVectors; ++v) b_row[v] = hn::LoadU(d, b + v * kLanes);
#pragma GCC unroll 16
    for (std::size_t r = 0; r < kRows; ++r) {
      const Vector factor = hn::Set(d, read_unaligned<float>(bytes_of(a + r * p.a_stride)));
#pragma GCC unroll 16
      for (std::size_t v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, b_row[v], sums[r][v]);
      }
    }
  }

  Vector total = sums[0][0];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kRows * kVectors; ++i) {
    const Vector sum = sums[i / kVectors][i % kVectors];
    hn::StoreU(sum, d, p.sums + corner + i / kVectors * p.columns + i % kVectors * kLanes);
    if (i != 0) total = hn::Add(total, sum);
  }
  return total;
}

// Two multiply-add units of latency 4 need 8 sums in flight. AVX2 has registers for 12, and the
// others for a whole tile. Returns whether a sum may be a NaN.
template <std::size_t kVectors>
HWY_INLINE bool multiply_rows(const FloatProduct& p, std::size_t column) {
  constexpr std::size_t kTall = kVectors == 1 && HWY_TARGET != HWY_AVX2 ? 16 : 12 / kVectors;
  constexpr std::size_t kShort = 8 / kVectors;
  Vector total = hn::Zero(Tag());
  std::size_t row = 0;
  for (; row + kTall <= p.rows && (kTall == 2 * kShort || p.rows - row != 2 * kShort);
       row += kTall) {
    total = hn::Add(total, multiply_block<kTall, kVectors>(p, row, column));
  }
  for (; row + kShort <= p.rows; row += kShort) {
    total = hn::Add(total, multiply_block<kShort, kVectors>(p, row, column));
  }
  for (; row < p.rows; ++row) total = hn::Add(total, multiply_block<1, kVectors>(p, row, column));
  return !hn::AllFalse(Tag(), hn::IsNaN(total));
}

// A copy of the product cannot alias the stores.
template <std::size_t kVectors>
HWY_NOINLINE bool multiply_panel(FloatProduct p, std::size_t column) {
  return multiply_rows<kVectors>(p, column);
}

// Columns that do not fill a vector are computed as a whole one, which runs on into the next row.
// They go first, so that the right values are written last. Such a product needs a vector of room
// after `b`, `start` and `sums`, and the last two must differ.
HWY_INLINE bool multiply_floats(const FloatProduct& p) {
  const std::size_t whole = p.columns / kLanes * kLanes;
  bool nan = whole != p.columns && multiply_panel<1>(p, whole);
  std::size_t column = 0;
  for (; column + 2 * kLanes <= whole; column += 2 * kLanes) nan |= multiply_panel<2>(p, column);
  if (column != whole) nan |= multiply_panel<1>(p, column);
  return nan;
}

// Hands out aligned runs of this thread's floats, each with a vector of room after it.
class Scratch {
 public:
  explicit Scratch(ProductShape shape) {
    struct alignas(64) Line {
      std::array<float, kLine> floats;
    };
    thread_local std::vector<Line> lines;
    const std::size_t needed = lines_for(shape.a().elements()) + lines_for(shape.b().elements()) +
                               2 * lines_for(shape.accumulator().elements());
    if (lines.size() < needed) lines.resize(needed);
    next_ = lines.front().floats.data();
  }

  float* take(std::size_t count) { return std::exchange(next_, next_ + lines_for(count) * kLine); }

  // F32 elements stay where they are, unless they need the room.
  const float* floats(Elements elements, std::size_t count, bool needs_room) {
    if (elements.type == ComponentType::F32 && !needs_room) return as<float>(elements.data);
    float* const copy = take(count);
    if (elements.type == ComponentType::F32) {
      std::memcpy(copy, elements.data, count * sizeof(float));
    } else {
      widening(elements.type)(bytes_of(copy), elements.data, nullptr, nullptr, count);
    }
    return copy;
  }

 private:
  static constexpr std::size_t kLine = 16;
  static_assert(kLanes <= kLine);
  static std::size_t lines_for(std::size_t count) { return count / kLine + 2; }

  float* next_;
};

inline void float_product(MutableElements result, Elements a, Elements b,
                          const std::optional<Elements>& addend, ProductShape shape,
                          const Arithmetic& arithmetic) {
  const std::size_t count = shape.accumulator().elements();
  const bool ragged = shape.n % kLanes != 0;
  const bool in_place = result.type == ComponentType::F32 && !ragged;
  Scratch scratch(shape);
  float* const total = in_place ? as<float>(result.data) : scratch.take(count);
  const float* start = nullptr;
  if (addend && !in_place && !ragged) {
    // Summing onto the widened addend keeps a layer of a network within the first-level cache.
    widening(addend->type)(bytes_of(total), addend->data, nullptr, nullptr, count);
    start = total;
  } else if (addend) {
    start = scratch.floats(*addend, count, ragged);
  }
  const FloatProduct product{.sums = total,
                             .start = start,
                             .a = scratch.floats(a, shape.a().elements(), false),
                             .b = scratch.floats(b, shape.b().elements(), ragged),
                             .rows = shape.m,
                             .depth = shape.k,
                             .columns = shape.n,
                             .a_stride = shape.k};
  std::uint8_t* const sums = bytes_of(product.sums);
  if (multiply_floats(product)) {
    unary<Floats>(TILECHECK_OF_A(canonical(a)))(sums, sums, nullptr, nullptr, count);
  }
  if (!in_place && !try_convert(result, {ComponentType::F32, sums}, count, arithmetic)) {
    plain::convert(result, {ComponentType::F32, sums}, count, arithmetic);
  }
}

// `sums` holds the bits of floats that are whole numbers.
struct AddWholeFloats {
  template <typename D>
  HWY_INLINE hn::Vec<D> operator()(D /*tag*/, hn::Vec<D> total, hn::Vec<D> sums) const {
    return hn::Add(total, hn::NearestInt(hn::BitCast(hn::Rebind<float, D>(), sums)));
  }
};

// A sum of 256 products of bytes stays below 2^24, so floats hold it exactly.
inline void byte_product(MutableElements result, Elements a, Elements b,
                         const std::optional<Elements>& addend, ProductShape shape) {
  constexpr std::size_t kExactDepth = 256;
  const std::size_t count = shape.accumulator().elements();
  Scratch scratch(shape);
  float* const sums = scratch.take(count);
  const float* const a_floats = scratch.floats(a, shape.a().elements(), false);
  const float* const b_floats = scratch.floats(b, shape.b().elements(), true);
  if (!addend) std::memset(result.data, 0, count * sizeof(std::int32_t));
  const std::uint8_t* total = addend ? addend->data : result.data;
  for (std::size_t k = 0; k < shape.k; k += kExactDepth) {
    multiply_floats({.sums = sums,
                     .start = nullptr,
                     .a = a_floats + k,
                     .b = b_floats + k * shape.n,
                     .rows = shape.m,
                     .depth = std::min(kExactDepth, shape.k - k),
                     .columns = shape.n,
                     .a_stride = shape.k});
    apply<Ints, Ints, 2, AddWholeFloats>(result.data, total, bytes_of(sums), nullptr, count);
    total = result.data;
  }
}

// The 16xKx16 tiles that most hardware has are so small that calls and address arithmetic would
// cost as much as the sums. These kernels have neither.
inline constexpr std::size_t kTile = 16;
inline constexpr std::size_t kTileSums = kTile * kTile;

template <typename In, std::size_t kCount>
HWY_INLINE void widen_tile(float* HWY_RESTRICT to, const std::uint8_t* from) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kCount; i += kLanes) {
    hn::Store(In::load(Tag(), from + i * sizeof(typename In::Stored)), Tag(), to + i);
  }
}

template <typename In, std::size_t kDepth>
HWY_INLINE bool multiply_tile(float* sums, const float* start, Elements a, Elements b) {
  constexpr std::size_t kVectors = std::min<std::size_t>(kTile / kLanes, 2);
  HWY_ALIGN std::array<float, kTile * kDepth> a_floats;
  HWY_ALIGN std::array<float, kDepth * kTile> b_floats;
  widen_tile<In, kTile * kDepth>(a_floats.data(), a.data);
  widen_tile<In, kDepth * kTile>(b_floats.data(), b.data);
  const FloatProduct p{sums, start, a_floats.data(), b_floats.data(), kTile, kDepth, kTile, kDepth};
  bool nan = false;
  for (std::size_t column = 0; column < kTile; column += kVectors * kLanes) {
    nan |= multiply_rows<kVectors>(p, column);
  }
  return nan;
}

HWY_NOINLINE inline void half_tile(std::uint8_t* result, Elements a, Elements b,
                                   const std::uint8_t* addend) {
  if (multiply_tile<Halves, kTile>(as<float>(result), as<float>(addend), a, b)) {
    unary<Floats>(TILECHECK_OF_A(canonical(a)))(result, result, nullptr, nullptr, kTileSums);
  }
}

HWY_NOINLINE inline void byte_tile(std::uint8_t* result, Elements a, Elements b,
                                   const std::uint8_t* addend) {
  const hn::RebindToSigned<Tag> ints;
  HWY_ALIGN std::array<float, kTileSums> sums;
  multiply_tile<Lanes<std::int8_t, float>, 2 * kTile>(sums.data(), nullptr, a, b);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kTileSums; i += kLanes) {
    const auto start = addend != nullptr ? Ints::load(ints, addend + 4 * i) : hn::Zero(ints);
    Ints::store(hn::Add(start, hn::NearestInt(hn::Load(Tag(), &sums[i]))), ints, result + 4 * i);
  }
}

HWY_NOINLINE inline bool try_any_shape(MutableElements result, Elements a, Elements b,
                                       const std::optional<Elements>& addend, ProductShape shape,
                                       const Arithmetic& arithmetic) {
  using enum ComponentType;
  if (shape.k == 0 || (addend && addend->type != result.type)) return false;
  if (!is_float(result.type)) {
    const auto is_byte = [](ComponentType type) { return type == I8 || type == U8; };
    if (size_of(result.type) != 4 || !is_byte(a.type) || !is_byte(b.type)) return false;
    byte_product(result, a, b, addend, shape);
    return true;
  }
  if (!is_f32_chain(result.type, a.type, b.type, arithmetic)) return false;
  float_product(result, a, b, addend, shape, arithmetic);
  return true;
}

inline bool try_multiply(MutableElements result, Elements a, Elements b,
                         const std::optional<Elements>& addend, ProductShape shape,
                         const Arithmetic& arithmetic) {
  using enum ComponentType;
  if (shape.m == kTile && shape.n == kTile && a.type == b.type &&
      (!addend || addend->type == result.type)) {
    const std::uint8_t* const start = addend ? addend->data : nullptr;
    if (shape.k == kTile && a.type == F16 && result.type == F32 &&
        is_f32_chain(F32, F16, F16, arithmetic)) {
      half_tile(result.data, a, b, start);
      return true;
    }
    if (shape.k == 2 * kTile && a.type == I8 && result.type == I32) {
      byte_tile(result.data, a, b, start);
      return true;
    }
  }
  return try_any_shape(result, a, b, addend, shape, arithmetic);
}

}  // namespace tilecheck::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
