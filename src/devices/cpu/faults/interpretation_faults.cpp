// The right bits, read as the wrong type or packed in the wrong way.
#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;

// The bytes of each thread's vector, as `length` elements of another type.
Tile vectors_read_as(const Tile& vectors, ComponentType type, std::uint32_t length) {
  Tile result(type, {length, vectors.columns()});
  for (std::uint32_t lane = 0; lane < vectors.columns(); ++lane) {
    result.paste({0, lane},
                 vectors.block({0, lane}, {vectors.rows(), 1}).read_as(type, {length, 1}));
  }
  return result;
}

Tile without_last_word(const Tile& vectors) {
  const std::uint32_t per_word = elements_per_scalar(vectors.type());
  return vectors.cropped({vectors.rows() / per_word * per_word, vectors.columns()});
}

void read_input_as(Product& p, ComponentType type) {
  p.b = p.b.read_as(type);
  p.interpretation = type;
}

// A bias reaches MatVec through a Convert, which a driver would fuse with it.
bool converts_a_bias(const Retyping& r) {
  constexpr std::size_t kBiasOperand = 2;
  const Pipeline pipeline{*r.program};
  return pipeline.any_instruction([&](const program::Instruction& convert) {
    const auto* types = std::get_if<program::Conversion>(&convert.attribute);
    return types != nullptr && types->from == r.from() && types->to == r.to() &&
           pipeline.any_instruction([&](const program::Instruction& user) {
             return user.op == program::Op::MatVec && user.operands.size() > kBiasOperand &&
                    user.operands[kBiasOperand] == convert.result;
           });
  });
}

ComponentType other_fp8(ComponentType type) {
  return type == E4M3FN ? E5M2 : E4M3FN;
}

std::vector<PlantedFault> packing_faults() {
  return {
      {"vector-read-as-packed",
       "A float vector is read as packed bytes for an 8-bit matrix, not converted.", Site::MatVec,
       [](Product& p) {
         if (is_float(p.b.type()) && is_native(p.b.type()) &&
             (p.a.type() == I8 || p.a.type() == U8)) {
           p.b = vectors_read_as(p.b, p.a.type(), p.depth());
           p.interpretation = p.a.type();
         }
         p.run();
       }},
      {"fp8-one-word-each", "Convert gives each FP8 element a word of its own.", Site::Convert,
       [](Copy& c) {
         c.run();
         if (!is_fp8(c.result.type())) return;
         c.result = vectors_read_as(c.result.bits_as(U32), c.result.type(), c.result.rows());
       }},
      {"convert-drops-packed-tail", "Convert rounds a packed result down to whole words.",
       Site::Convert,
       [](Copy& c) {
         c.run();
         c.result = without_last_word(c.result);
       }},
      {"matvec-drops-packed-tail", "MatVec rounds a packed input down to whole words.",
       Site::MatVec,
       [](Product& p) {
         p.b = without_last_word(p.b);
         p.run();
       }},
      {"packed-highest-byte-first", "Convert packs and unpacks 8-bit elements from the top.",
       Site::Convert,
       [](Copy& c) {
         c.run();
         if ((size_of(c.source.type()) == 1) == (size_of(c.result.type()) == 1)) return;
         const Tile right = c.result;
         for (std::uint32_t row = 0; row < right.rows(); ++row) {
           c.result.paste({row, 0}, right.block({row ^ 3, 0}, {1, right.columns()}));
         }
       }},
  };
}

std::vector<PlantedFault> type_faults() {
  return {
      {"bias-not-converted", "A bias of another type is added with its bits unchanged.",
       Site::Convert,
       [](Retyping& r) {
         r.run();
         if (converts_a_bias(r)) r.result = r.source.bits_as(r.to());
       }},
      {"interpretation-from-matrix",
       "Without a bias, MatVec reads its input as the matrix's type, if they are of one size.",
       Site::MatVec,
       [](Product& p) {
         if (!p.addend && size_of(p.b.type()) == size_of(p.a.type())) read_input_as(p, p.a.type());
         p.run();
       }},
      {"matvec-signed-as-unsigned", "A signed input vector is flagged as unsigned.", Site::MatVec,
       [](Product& p) {
         if (!is_float(p.b.type())) read_input_as(p, unsigned_type(p.b.type()));
         p.run();
       }},
      {"matvec-result-always-signed", "An unsigned result saturates where a signed one would.",
       Site::MatVec,
       [](Product& p) {
         p.run();
         const ComponentType type = p.result.type();
         if (is_unsigned(type)) p.result = p.result.converted(signed_type(type)).converted(type);
       }},
      {"u8-matrix-read-as-signed", "A product reads a U8 matrix as I8.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         if (p.a.type() == U8) p.a = p.a.read_as(I8);
         p.run();
       }},
      {"multiply-sign-of-b-from-a", "A product of integers takes both signs from the A matrix.",
       Site::Multiply,
       [](Product& p) {
         if (!is_float(p.b.type())) {
           p.b = p.b.read_as((is_unsigned(p.a.type()) ? unsigned_type : signed_type)(p.b.type()));
         }
         p.run();
       }},
      {"fp8-matrix-formats-swapped", "A product reads an E4M3FN matrix as E5M2, and the reverse.",
       Site::Multiply | Site::MatVec,
       [](Product& p) {
         if (is_fp8(p.a.type())) p.a = p.a.read_as(other_fp8(p.a.type()));
         p.run();
       }},
      {"bfloat16-multiplied-as-f16", "A product reads BFloat16 matrices as F16.", Site::Multiply,
       [](Product& p) {
         for (Tile* operand : {&p.a, &p.b}) {
           if (operand->type() == BFloat16) *operand = operand->read_as(F16);
         }
         p.run();
       }},
      {"accumulate-addend-not-extended", "Accumulate widens a signed integer with zeros.",
       Site::Accumulate,
       [](Sum& s) {
         if (!is_float(s.addend.type()) && size_of(s.addend.type()) < size_of(s.result.type())) {
           s.addend = s.addend.read_as(unsigned_type(s.addend.type()));
         }
         s.run();
       }},
      {"shared-accumulate-not-converted",
       "An accumulation into an array of another type adds the matrix's bits.",
       Site::SharedAccumulate,
       [](Transfer& t) {
         t.tile = t.tile.bits_as(t.place.stored);
         t.run();
       }},
  };
}

}  // namespace

std::vector<PlantedFault> interpretation_faults() {
  return joined(packing_faults(), type_faults());
}

}  // namespace tilecheck::cpu
