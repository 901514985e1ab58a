#include "devices/cpu/numeric/plain.h"

namespace tilecheck::cpu {

void convert(MutableElements to, Elements from, std::size_t count, const Arithmetic& arithmetic) {
  plain::convert(to, from, count, arithmetic);
}

void add(MutableElements total, const std::uint8_t* addend, std::size_t count,
         const Arithmetic& arithmetic) {
  plain::add(total, addend, count, arithmetic);
}

void multiply(MutableElements result, Elements a, Elements b, std::optional<Elements> addend,
              ProductShape shape, const Arithmetic& arithmetic) {
  plain::multiply(result, a, b, addend, shape, arithmetic);
}

ElementwiseFunction elementwise_function(program::Op op, program::Scalar operand,
                                         program::Scalar result) {
  return plain::elementwise_function(op, operand, result);
}

}  // namespace tilecheck::cpu
