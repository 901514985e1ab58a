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
  Header(const Kernel& kernel, Dialect dialect, bool any_integer_array)
      : kernel_(kernel), dialect_(dialect), any_integer_array_(any_integer_array) {}

  Lack lack(const Variable& variable) const {
    const auto* matrix = std::get_if<MatrixType>(&variable.type);
    return lack(matrix != nullptr ? matrix->component : component_of(variable.type));
  }

  Lack lack(const Statement& statement) const {
    return std::visit(Overloaded{[&](const MatrixLoad& load) {
                                   return lack(load.place, matrix(load.result).component);
                                 },
                                 [&](const MatrixStore& store) {
                                   return lack(store.place, matrix(store.matrix).component);
                                 },
                                 [&](const MatrixInterlockedAccumulate& sum) { return lack(sum); },
                                 [&](const MatVec& product) { return lack(product); },
                                 [](const auto&) { return Lack{}; }},
                      statement.action);
  }

 private:
  bool is_preview() const { return dialect_ == Dialect::Preview; }

  const MatrixType& matrix(VariableId id) const {
    return std::get<MatrixType>(kernel_.variables[index_of(id)].type);
  }

  Lack lack(std::optional<ComponentType> type) const {
    return is_preview() && type == ComponentType::BFloat16 ? kBFloat16 : Lack{};
  }

  // The previews count offsets in the array's elements and convert values to the array's type.
  // That is the kernel's meaning just where the array's elements are the matrix's.
  Lack lack(const Place& place, ComponentType in_memory) const {
    const auto* id = std::get_if<SharedId>(&place.memory);
    if (id == nullptr) return {};
    const SharedArray& array = kernel_.shared_arrays[index_of(*id)];
    if (is_preview() && array.width > 1) return "matrix access to a group-shared array of vectors";
    if (array.scalar == in_memory) return {};
    if (is_preview()) return "way to keep a matrix's bits in a group-shared array of another type";
    if (!array.scalar || any_integer_array_) return {};
    return "way to keep a matrix's bits in an integer array that is not packed";
  }

  Lack lack(const MatrixInterlockedAccumulate& sum) const {
    if (!std::holds_alternative<SharedId>(sum.place.memory)) return {};
    const MatrixType& type = matrix(sum.matrix);
    if (type.scope == MatrixScope::ThreadGroup && dialect_ <= Dialect::Main) {
      return "group-shared InterlockedAccumulate at ThreadGroup scope";
    }
    if (sum.target != type.component && dialect_ > Dialect::Main) {
      return "group-shared InterlockedAccumulate that converts";
    }
    return lack(sum.place, sum.target);
  }

  Lack lack(const MatVec& product) const {
    if (const auto* reference = std::get_if<VectorRef>(&product.bias)) {
      return lack(reference->component);
    }
    const VectorType input = require_vector(product.input);
    if (std::holds_alternative<Expr>(product.bias) || is_native(input.component)) return {};
    if (is_preview()) return "Multiply for an InterpretedVector";
    return input.length % elements_per_scalar(input.component) != 0
               ? "Multiply for an InterpretedVector that does not fill its last word"
               : Lack{};
  }

  const Kernel& kernel_;
  Dialect dialect_;
  bool any_integer_array_;
};

}  // namespace

std::optional<std::string> hlsl_obstacle(const Kernel& kernel, Dialect dialect,
                                         bool any_integer_array) {
  const Header header(kernel, dialect, any_integer_array);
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
