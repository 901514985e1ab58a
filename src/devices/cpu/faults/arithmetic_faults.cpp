// Products and sums with the wrong terms, or with too little precision.
#include <algorithm>
#include <cmath>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;

void keep_first_terms(Product& p, std::uint32_t count) {
  p.a = p.a.cropped({p.a.rows(), count});
  p.run();
}

// Sums the terms `step` at a time, and passes each piece through `type` before it is added.
void sum_pieces_in(Product& p, std::uint32_t step, ComponentType type, ComponentType wide) {
  Tile total = p.addend ? p.addend->converted(wide) : Tile(wide, p.result.shape());
  for (std::uint32_t first = 0; first < p.depth(); first += step) {
    Product piece = p.terms(first, step);
    piece.addend.reset();
    piece.result = Tile(wide, p.result.shape());
    piece.run();
    total = total.plus(piece.result.converted(type));
  }
  p.result = total.converted(p.result.type());
}

void narrow_operands(Product& p, ComponentType from, ComponentType to) {
  for (Tile* operand : {&p.a, &p.b}) {
    if (operand->type() == from) *operand = operand->converted(to).converted(from);
  }
  p.run();
}

std::vector<PlantedFault> term_faults() {
  return {
      {"multiply-accumulate-operand-order", "MultiplyAccumulate takes (A, B, C) as (C, A, B).",
       Site::Multiply,
       [](Product& p) {
         if (p.addend) {
           const Product given = p;
           p.a = given.b.converted(given.a.type()).read_as(given.a.shape());
           p.b = given.addend->converted(given.b.type());
           p.addend = given.a.converted(given.result.type());
         }
         p.run();
       }},
      {"multiply-one-native-tile", "A product of any size is run as one of 16x16x16.",
       Site::Multiply,
       [](Product& p) {
         p.a = p.a.cropped({16, 16});
         p.b = p.b.cropped({16, 16});
         p.run();
       }},
      {"multiply-drops-k-tail", "A product takes K in steps of 4, and forgets the rest.",
       Site::Multiply, [](Product& p) { keep_first_terms(p, p.depth() / 4 * 4); }},
      {"group-multiply-stops-at-k-128", "A ThreadGroup product has the K limit of a Wave one.",
       Site::Multiply, [](Product& p) { keep_first_terms(p, 128); }},
      {"matvec-k-128-is-zero", "MatVec keeps K in 7 bits, so its largest value means no terms.",
       Site::MatVec, [](Product& p) { keep_first_terms(p, p.depth() % 128); }},
      {"multiply-keeps-last-result",
       "Multiply does not clear its accumulator, and so adds to the wave's last product.",
       Site::Multiply,
       [](Product& p) {
         Leftovers& last = *p.leftovers;
         if (!p.addend && p.follows_its_own_wave() && last.tile->type() == p.result.type()) {
           p.addend = last.tile;
         }
         p.run();
         last = {.caller = p.caller, .tile = p.result};
       }},
      {"multiply-skips-zeros", "A product skips the zeros of A, so zero times infinity is no NaN.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         p.run();
         if (!is_float(p.result.type()) || !is_float(p.a.type())) return;
         const Tile sums = p.result.converted(F64);
         for (std::uint32_t i = 0; i < sums.count(); ++i) {
           if (!std::isnan(std::bit_cast<double>(sums.bits(i)))) continue;
           double sum = p.addend ? p.addend->value(i) : 0;
           for (std::uint32_t k = 0; k < p.depth(); ++k) {
             const double factor = p.a.value(i / sums.columns() * p.depth() + k);
             if (factor != 0) sum += factor * p.b.value(k * sums.columns() + i % sums.columns());
           }
           p.result.set_value(i, sum);
         }
       }},
      {"matvec-result-sized-by-k", "MatVec gives its result and bias K elements, not M.",
       Site::MatVec,
       [](Product& p) {
         p.run();
         p.result = p.result.cropped({p.depth(), p.result.columns()});
       }},
      {"matvec-bias-added-per-tile", "MatVec adds the bias once for every 32 terms.", Site::MatVec,
       [](Product& p) {
         p.run();
         for (std::uint32_t k = 32; p.addend && k < p.depth(); k += 32) {
           p.result = p.result.plus(*p.addend);
         }
       }},
      {"accumulate-one-native-tile", "Accumulate adds only the first 16x16 elements.",
       Site::Accumulate,
       [](Sum& s) {
         s.addend = s.addend.cropped({16, 16});
         s.run();
       }},
  };
}

std::vector<PlantedFault> precision_faults() {
  return {
      {"byte-pairs-saturate", "Each pair of 8-bit products is summed in 16 bits, saturating.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         const bool bytes = (p.a.type() == I8 || p.a.type() == U8) && size_of(p.b.type()) == 1;
         bytes&& p.result.type() == I32 ? sum_pieces_in(p, 2, I16, I32) : p.run();
       }},
      {"f16-products-summed-in-f16", "F16 products are summed in F16 even for an F32 result.",
       Site::Multiply,
       [](Product& p) {
         p.a.type() == F16&& p.result.type() == F32 ? sum_pieces_in(p, 16, F16, F32) : p.run();
       }},
      {"accumulator-narrowed-to-f16", "An F32 accumulator enters an F16 product as F16.",
       Site::Multiply,
       [](Product& p) {
         if (p.addend && p.a.type() == F16 && p.result.type() == F32) {
           p.addend = p.addend->converted(F16).converted(F32);
         }
         p.run();
       }},
      {"f32-multiplied-as-tf32", "A product keeps 10 fraction bits of its F32 operands.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         for (Tile* operand : {&p.a, &p.b}) {
           if (operand->type() == F32) *operand = operand->with_bits_masked(0xffffe000);
         }
         p.run();
       }},
      {"f64-multiplied-as-f32", "A product rounds its F64 operands to F32.",
       Site::Multiply | Site::MatVec, [](Product& p) { narrow_operands(p, F64, F32); }},
      {"i32-multiplied-as-i16", "A product has a 16-bit multiplier for its I32 operands.",
       Site::Multiply | Site::MatVec, [](Product& p) { narrow_operands(p, I32, I16); }},
      {"integer-sums-in-f32", "A 32-bit integer result passes through an F32 accumulator.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         p.run();
         const ComponentType type = p.result.type();
         if (type == I32 || type == U32) p.result = p.result.converted(F32).converted(type);
       }},
      {"multiply-flushes-f16-subnormals", "A product reads F16 subnormals as zero.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         for (Tile* operand : {&p.a, &p.b}) {
           if (operand->type() != F16) continue;
           *operand = operand->with_values([](double x) { return std::abs(x) < 0x1p-14 ? 0 : x; });
         }
         p.run();
       }},
      {"outer-product-in-input-type", "An outer product multiplies in the vectors' type.",
       Site::OuterProduct,
       [](Product& p) {
         const ComponentType type = p.result.type();
         if (size_of(p.a.type()) < size_of(type)) p.result = Tile(p.a.type(), p.result.shape());
         p.run();
         p.result = p.result.converted(type);
       }},
  };
}

}  // namespace

std::vector<PlantedFault> arithmetic_faults() {
  return joined(term_faults(), precision_faults());
}

}  // namespace tilecheck::cpu
