#include "measure/fit.h"

#include <algorithm>
#include <initializer_list>
#include <numeric>

#include "devices/cpu/linalg/operations.h"
#include "devices/cpu/numeric/block_product.h"
#include "devices/cpu/profile.h"
#include "support/add_once.h"

namespace tilecheck::measure {
namespace {

using cpu::Adder;
using cpu::AdderModel;
using cpu::Choices;
using cpu::ProductKind;
using oracle::Matrix;

// Most candidates fail on the first few results, so those are tried on their own.
constexpr Shape kExcerpt{2, 4};

struct Packed {
  explicit Packed(const Matrix& matrix)
      : type{matrix.type, matrix.shape}, bytes(oracle::pack(matrix.type, matrix.bits)) {}

  cpu::Matrix matrix() const { return {type, bytes.data()}; }
  cpu::Vectors columns() const {
    return {{type.component, type.shape.rows}, type.shape.columns, bytes.data()};
  }

  MatrixType type;
  Bytes bytes;
};

Recording excerpt_of(const Recording& whole) {
  const auto& [a, b, type, addend] = whole.operands;
  return {{block(a, {}, {kExcerpt.rows, a.shape.columns}),
           block(b, {}, {b.shape.rows, kExcerpt.columns}), type, block(*addend, {}, kExcerpt)},
          block(whole.result, {}, kExcerpt)};
}

// Each of `all` with each of these values, the first value first.
template <typename Whole, typename Change, typename Value>
void vary(std::vector<Whole>& all, const Change& member, std::initializer_list<Value> values) {
  const std::vector<Whole> before = std::exchange(all, {});
  for (const Value& value : values) {
    for (const Whole& one : before) std::invoke(member, all.emplace_back(one)) = value;
  }
}

template <typename Member>
auto in_arithmetic(Member member) {
  return [member](Choices& whole) -> auto& { return whole.arithmetic.*member; };
}

// Two blocks, which take turns through K in runs of this length.
std::vector<std::uint32_t> interleaved(std::uint32_t tile, std::uint32_t run) {
  std::vector<std::uint32_t> order(tile);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t k) { return std::pair(k / run % 2, k); });
  return order;
}

std::vector<Adder> adders_of(AdderModel model, const caps::ProductTypes& types) {
  using Order = std::vector<std::uint32_t>;
  using Floor = std::optional<std::int32_t>;
  const bool gives_f16 = types.accumulator == ComponentType::F16;
  std::vector<Adder> all = {{.model = model}};
  vary(all, &Adder::block, {16U, 8U, 4U, 2U, 32U, 64U, 1U});
  vary(all, &Adder::addend, {cpu::AddendEntry::First, cpu::AddendEntry::Last});
  vary(all, &Adder::rounding, {cpu::Rounding::NearestEven, cpu::Rounding::TowardZero});
  if (!gives_f16) vary(all, &Adder::subnormals, {cpu::Subnormals::Keep, cpu::Subnormals::Flush});
  if (model == AdderModel::Rounded) return all;
  if (is_fp8(types.a)) vary(all, &Adder::widens_fp8, {false, true});
  vary(all, &Adder::order, {Order{}, interleaved(16, 4), interleaved(32, 2)});
  std::erase_if(all, [&](const Adder& adder) {
    return adder.order.size() % adder.block != 0 || (model == AdderModel::Rdna4 && adder.block < 2);
  });
  if (model != AdderModel::Aligned) {
    vary(all, &Adder::least_exponent, {Floor{}, Floor{gives_f16 ? -14 : -126}});
    return all;
  }
  vary(all, &Adder::alignment_bits, {24U, 25U, 23U, 26U, 27U, 28U, 22U, 13U, 14U, 12U, 40U});
  if (!gives_f16) vary(all, &Adder::fraction_bits, {23U, 13U});
  // NVIDIA's finest grid is the same in every generation.
  for (std::size_t i = 0, count = all.size(); i < count; ++i) {
    Adder floored = all[i];
    floored.least_exponent =
        (gives_f16 ? 4 : -108) - static_cast<std::int32_t>(floored.alignment_bits);
    all.push_back(std::move(floored));
  }
  return all;
}

std::vector<std::optional<Adder>> candidate_adders(const cpu::ProductUse& use) {
  std::vector<std::optional<Adder>> all = {std::nullopt};
  const auto [a, b, result] = use.types;
  if (!std::ranges::all_of(std::array{a, b, result}, cpu::suits_an_adder)) return all;
  static const std::vector<cpu::MatrixUnit> kKnown = [] {
    std::vector<cpu::MatrixUnit> known;
    for (const std::string& name : cpu::built_in_profiles()) {
      std::ranges::copy(cpu::load_profile(name).choices.matrix_units, std::back_inserter(known));
    }
    return known;
  }();
  for (const cpu::MatrixUnit& unit : kKnown) {
    if (std::ranges::count(unit.a, a) != 0 && std::ranges::count(unit.result, result) != 0) {
      add_once(all, unit.adder);
    }
  }
  for (const AdderModel model :
       {AdderModel::Rounded, AdderModel::Aligned, AdderModel::Rdna3, AdderModel::Rdna4}) {
    std::ranges::copy(adders_of(model, use.types), std::back_inserter(all));
  }
  return all;
}

}  // namespace

void Agreement::add(const Matrix& one, const Matrix& other) {
  results += one.bits.size();
  for (std::size_t i = 0; i < one.bits.size(); ++i) {
    if (one.bits[i] == other.bits[i]) continue;
    const bool both_nan = oracle::decode(one.type, one.bits[i]).is_nan() &&
                          oracle::decode(one.type, other.bits[i]).is_nan();
    ++(both_nan ? other_nans : different);
  }
}

Matrix predict(const oracle::Product& product, const cpu::ProductUse& use, const Choices& choices) {
  cpu::Operations operations(choices);
  const cpu::Caller caller{use.wave_size, use.wave_size};
  const Packed a(product.a);
  const Packed addend(*product.addend);
  Packed result = addend;
  const auto [type, shape, matrix_use, scope] = result.type;
  const std::uint32_t stride = shape.columns * size_of(type);
  if (use.kind == ProductKind::Vector) {
    const Packed b(product.b);
    operations.mat_vec(caller, {{type, shape.rows}, shape.columns, result.bytes.data()},
                       {.matrix = a.matrix(),
                        .input = b.columns(),
                        .interpretation = b.type.component,
                        .bias = addend.columns()});
  } else if (use.kind == ProductKind::Outer) {
    const cpu::Place place{{result.bytes.data(), result.bytes.size()}, 0, stride, {}, type};
    const std::uint32_t threads = product.a.shape.columns;
    const std::uint32_t together = operations.sums_outer_products(caller, use.types) ? threads : 1;
    Packed term = addend;
    for (std::uint32_t first = 0; first < threads; first += together) {
      const Packed left(block(product.a, {0, first}, {shape.rows, together}));
      const Packed right(transposed(block(product.b, {first, 0}, {together, shape.columns})));
      operations.outer_product(caller, {term.type, term.bytes.data()}, left.columns(),
                               right.columns());
      operations.accumulate_store(caller, term.matrix(), place);
    }
  } else {
    if (use.kind == ProductKind::ThreadGroup) result.type.scope = MatrixScope::ThreadGroup;
    operations.multiply(caller, {result.type, result.bytes.data()}, a.matrix(),
                        Packed(product.b).matrix(), addend.matrix());
  }
  return oracle::read_matrix(result.bytes, {0, stride}, type, shape);
}

void compare(const Evidence& evidence, const Choices& choices, Agreement& agreement) {
  for (const Recording& recording : evidence.recordings) {
    agreement.add(predict(recording.operands, evidence.use, choices), recording.result);
  }
}

bool fits(const Evidence& evidence, const Choices& choices) {
  const auto agrees = [&](const Recording& recording) {
    Agreement agreement;
    agreement.add(predict(recording.operands, evidence.use, choices), recording.result);
    return agreement.different == 0;
  };
  return std::ranges::all_of(evidence.recordings, agrees, excerpt_of) &&
         std::ranges::all_of(evidence.recordings, agrees);
}

std::vector<Choices> conversions_like(const Choices& choices) {
  using cpu::Arithmetic;
  std::vector<Choices> all = {choices};
  vary(all, in_arithmetic(&Arithmetic::fp8_overflow),
       {cpu::Fp8Overflow::Saturate, cpu::Fp8Overflow::NanOrInfinity});
  vary(all, in_arithmetic(&Arithmetic::conversion_rounding),
       {cpu::Rounding::NearestEven, cpu::Rounding::TowardZero});
  vary(all, in_arithmetic(&Arithmetic::bfloat16_conversion),
       {cpu::Bfloat16Conversion::Rounded, cpu::Bfloat16Conversion::Truncated});
  return all;
}

std::vector<Choices> chains_like(const Choices& choices) {
  using cpu::Arithmetic;
  using enum cpu::Rounding;
  using enum cpu::SumOrder;
  using enum cpu::SumWidth;
  std::vector<Choices> all = {choices};
  vary(all, &Choices::vector_operand, {cpu::VectorOperand::Kept, cpu::VectorOperand::Narrowed});
  vary(all, in_arithmetic(&Arithmetic::subnormals),
       {cpu::Subnormals::Keep, cpu::Subnormals::Flush});
  vary(all, in_arithmetic(&Arithmetic::sum_rounding), {NearestEven, TowardZero});
  vary(all, in_arithmetic(&Arithmetic::sum_order), {Forward, Backward, Pairwise});
  vary(all, in_arithmetic(&Arithmetic::sum_width), {F32, Result, F64, F16});
  return all;
}

cpu::MatrixUnit unit_of(const cpu::ProductUse& use) {
  return {{use.kind}, {use.types.a}, {use.types.b}, {use.types.accumulator}, {use.wave_size}};
}

std::optional<cpu::MatrixUnit> fit_unit(const Evidence& evidence, Choices choices) {
  const cpu::ProductUse& use = evidence.use;
  std::vector<std::optional<cpu::VectorOperand>> operands = {std::nullopt};
  if (use.kind == ProductKind::Vector && is_float(use.types.b) && size_of(use.types.b) > 1 &&
      size_of(use.types.a) == 1) {
    operands = {cpu::VectorOperand::Kept, cpu::VectorOperand::Narrowed};
  }
  choices.matrix_units = {unit_of(use)};
  cpu::MatrixUnit& unit = choices.matrix_units.front();
  unit.source = cpu::Source::Measured;
  for (const std::optional<Adder>& adder : candidate_adders(use)) {
    for (const auto operand : operands) {
      unit.adder = adder;
      unit.vector_operand = operand;
      if (fits(evidence, choices)) return unit;
    }
  }
  return std::nullopt;
}

}  // namespace tilecheck::measure
