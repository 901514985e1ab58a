#include <algorithm>

#include "kernel/hlsl.h"
#include "kernel/rules.h"
#include "kernel/walk.h"
#include "support/ids.h"
#include "support/overloaded.h"

namespace tilecheck::kernel {
namespace {

// What a header lacks, to follow "has no". Empty if nothing.
using Lack = std::string_view;

constexpr Lack kBFloat16 = "BFloat16";

class Header {
 public:
  Header(const Kernel& kernel, Dialect dialect)
      : kernel_(kernel), preview_(dialect == Dialect::Preview) {}

  Lack lack(const Variable& variable) const {
    const auto* matrix = std::get_if<MatrixType>(&variable.type);
    return lack(matrix != nullptr ? matrix->component : component_of(variable.type));
  }

  Lack lack(const Statement& statement) const {
    return std::visit(
        Overloaded{
            [&](const MatrixLoad& load) { return lack(load.place, matrix(load.result).component); },
            [&](const MatrixStore& store) {
              return lack(store.place, matrix(store.matrix).component);
            },
            [&](const MatrixInterlockedAccumulate& sum) -> Lack {
              if (std::holds_alternative<SharedId>(sum.place.memory) &&
                  matrix(sum.matrix).scope == MatrixScope::ThreadGroup) {
                return "group-shared InterlockedAccumulate at ThreadGroup scope";
              }
              return lack(sum.place, sum.target);
            },
            [&](const MatVec& product) { return lack(product); },
            [](const auto&) { return Lack{}; }},
        statement.action);
  }

 private:
  const MatrixType& matrix(VariableId id) const {
    return std::get<MatrixType>(kernel_.variables[index_of(id)].type);
  }

  Lack lack(std::optional<ComponentType> type) const {
    return preview_ && type == ComponentType::BFloat16 ? kBFloat16 : Lack{};
  }

  // The previews count offsets in the array's elements and convert values to the array's type.
  // That is the kernel's meaning just where the array's elements are the matrix's.
  Lack lack(const Place& place, ComponentType in_memory) const {
    const auto* id = std::get_if<SharedId>(&place.memory);
    if (id == nullptr) return {};
    const SharedArray& array = kernel_.shared_arrays[index_of(*id)];
    if (preview_ && array.width > 1) return "matrix access to a group-shared array of vectors";
    if (array.scalar == in_memory) return {};
    if (preview_) return "way to keep a matrix's bits in a group-shared array of another type";
    return array.scalar ? "way to keep a matrix's bits in an integer array that is not packed"
                        : Lack{};
  }

  Lack lack(const MatVec& product) const {
    if (const auto* reference = std::get_if<VectorRef>(&product.bias)) {
      return lack(reference->component);
    }
    const VectorType input = require_vector(product.input);
    if (std::holds_alternative<Expr>(product.bias) || is_native(input.component)) return {};
    if (preview_) return "Multiply for an InterpretedVector";
    return input.length % elements_per_scalar(input.component) != 0
               ? "Multiply for an InterpretedVector that does not fill its last word"
               : Lack{};
  }

  const Kernel& kernel_;
  bool preview_;
};

}  // namespace

std::optional<std::string> hlsl_obstacle(const Kernel& kernel, Dialect dialect) {
  const Header header(kernel, dialect);
  Lack first;
  const auto look_at = [&](const auto& part) {
    if (first.empty()) first = header.lack(part);
  };
  std::ranges::for_each(kernel.variables, look_at);
  for_each_statement(kernel.body, look_at);
  if (first.empty()) return std::nullopt;
  return "dx/linalg.h in DXC's " + std::string(name(dialect)) + " dialect has no " +
         std::string(first);
}

}  // namespace tilecheck::kernel
