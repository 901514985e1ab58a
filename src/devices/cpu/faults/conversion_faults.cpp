// Departures from the data conversion rules, mostly toward those of C or of some hardware.
#include <algorithm>
#include <cmath>
#include <utility>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;

constexpr Sites kConverting = Site::Splat | Site::Cast | Site::Convert;

bool quantises(const Retyping& r) {
  return is_float(r.from()) && !is_float(r.to());
}

bool stays_float(const Retyping& r) {
  return is_float(r.from()) && is_float(r.to());
}

void change_values_first(Retyping& r, bool applies, double (*change)(double)) {
  if (applies) r.source = r.source.converted(F64).with_values(change);
  r.run();
}

void truncate(Retyping& r) {
  change_values_first(r, quantises(r), [](double value) { return std::trunc(value); });
}

void wrap(Retyping& r, bool applies) {
  if (!applies) return r.run();
  r.result = r.source.converted(is_unsigned(r.from()) ? U64 : I64).bits_as(r.to());
}

void go_through(Retyping& r, bool applies, ComponentType type) {
  if (applies) r.source = r.source.converted(type);
  r.run();
}

std::vector<PlantedFault> integer_faults() {
  return {
      {"float-to-int-truncates", "A float is rounded toward zero on its way to an integer.",
       kConverting, truncate},
      {"matvec-narrowing-truncates",
       "MatVec rounds a float input toward zero for an integer matrix.", Site::MatVec, truncate},
      {"float-to-int-ties-away", "A float halfway between integers is rounded away from zero.",
       kConverting | Site::MatVec,
       [](Retyping& r) {
         change_values_first(r, quantises(r), [](double value) { return std::round(value); });
       }},
      {"float-to-int-wraps", "A float beyond an integer type's range wraps.",
       kConverting | Site::MatVec, [](Retyping& r) { wrap(r, quantises(r) && r.to() != U64); }},
      {"narrowing-stops-at-minus-127", "A float saturates to I8 symmetrically, never to -128.",
       kConverting | Site::MatVec,
       [](Retyping& r) {
         change_values_first(r, quantises(r) && r.to() == I8,
                             [](double value) { return std::max(value, -127.0); });
       }},
      {"int-to-int-wraps", "An integer beyond a narrower type's range wraps.", kConverting,
       [](Retyping& r) { wrap(r, !is_float(r.from()) && !is_float(r.to())); }},
      {"sign-change-copies-bits", "Between integers of one size, the bits are just copied.",
       kConverting,
       [](Retyping& r) {
         wrap(r, !is_float(r.from()) && !is_float(r.to()) && size_of(r.from()) == size_of(r.to()));
       }},
      {"int64-through-double", "Between I64 and U64, a value passes through a double.", kConverting,
       [](Retyping& r) { go_through(r, size_of(r.from()) == 8 && !is_float(r.to()), F64); }},
      {"int-to-float-truncates", "An integer is rounded toward zero on its way to a float.",
       kConverting,
       [](Retyping& r) {
         if (is_float(r.from()) || !is_float(r.to())) return r.run();
         r.result = r.source.converted(F64).converted(
             r.to(), {.conversion_rounding = Rounding::TowardZero});
       }},
      {"int-to-float-rounds-twice", "An integer is rounded to F32 on its way to any other float.",
       kConverting,
       [](Retyping& r) {
         go_through(r, !is_float(r.from()) && is_float(r.to()) && r.to() != F64, F32);
       }},
      {"unsigned-to-float-as-signed", "A U32 or U64 is converted to a float as if it had a sign.",
       kConverting,
       [](Retyping& r) {
         if ((r.from() == U32 || r.from() == U64) && is_float(r.to())) {
           r.source = r.source.read_as(signed_type(r.from()));
         }
         r.run();
       }},
  };
}

std::vector<PlantedFault> float_faults() {
  return {
      {"f16-subnormals-flushed", "A conversion reads an F16 subnormal as zero.", kConverting,
       [](Retyping& r) {
         change_values_first(r, r.from() == F16, [](double value) {
           return std::abs(value) < 0x1p-14 ? value * 0 : value;
         });
       }},
      {"e4m3-subnormals-flushed", "A conversion to E4M3FN gives zero in place of a subnormal.",
       kConverting,
       [](Retyping& r) {
         change_values_first(r, r.to() == E4M3FN, [](double value) {
           return std::abs(value) < 0x1p-6 ? value * 0 : value;
         });
       }},
      {"e4m3-has-infinity", "E4M3FN is read as an IEEE format, whose numbers end at 240.",
       kConverting,
       [](Retyping& r) {
         change_values_first(r, r.from() == E4M3FN, [](double value) {
           if (std::abs(value) == 256) return value * HUGE_VAL;
           return std::abs(value) > 256 ? std::nan("") : value;
         });
       }},
      {"fp8-bias-off-by-one", "FP8 is written with the exponent bias of the FNUZ formats.",
       kConverting,
       [](Retyping& r) {
         change_values_first(r, is_fp8(r.to()), [](double value) { return value * 2; });
       }},
      {"negative-zero-lost", "A conversion between floats drops the sign of zero.", kConverting,
       [](Retyping& r) {
         change_values_first(r, stays_float(r),
                             [](double value) { return value == 0 ? 0 : value; });
       }},
      {"nan-becomes-infinity", "Narrowing drops a NaN's payload, and so makes it infinite.",
       kConverting,
       [](Retyping& r) {
         change_values_first(r, stays_float(r) && size_of(r.to()) == 2,
                             [](double value) { return std::isnan(value) ? HUGE_VAL : value; });
       }},
      {"infinity-saturates-in-f16", "An infinity becomes the largest F16 number.", kConverting,
       [](Retyping& r) {
         change_values_first(r, r.to() == F16, [](double value) {
           return std::isinf(value) ? std::copysign(65504.0, value) : value;
         });
       }},
      {"bfloat16-through-f16", "BFloat16 is converted by way of F16, which has less range.",
       kConverting,
       [](Retyping& r) { go_through(r, r.from() == BFloat16 || r.to() == BFloat16, F16); }},
      {"splat-through-f32", "Splat holds its value in an F32 register.", Site::Splat,
       [](Copy& c) {
         c.source = c.source.converted(F32);
         c.run();
       }},
      {"zero-store-elided", "A matrix of zeros is not stored, as if memory started out cleared.",
       Site::Store,
       [](Transfer& t) {
         const std::uint8_t* const end = t.tile.data() + t.tile.count() * size_of(t.tile.type());
         if (std::any_of(std::as_const(t.tile).data(), end, std::identity{})) t.run();
       }},
  };
}

}  // namespace

std::vector<PlantedFault> conversion_faults() {
  return joined(integer_faults(), float_faults());
}

}  // namespace tilecheck::cpu
