#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "kernel/glsl/memory.h"
#include "kernel/glsl/source.h"

namespace tilecheck::kernel::glsl {

// Operations at Thread scope, as cooperative vectors. Vulkan has no value for such a matrix, so a
// variable holds what makes it: an A matrix's offset and stride, or an outer product's two vectors.
class Vectors {
 public:
  Vectors(Source& source, Memory& memory) : source_(source), memory_(memory) {}

  void write(const Declare& copy);
  void write(const Assign& copy);
  void write(const MatrixLoad& load);
  void write(const MatVec& product);
  void write(const OuterProduct& product);
  void write(const MatrixInterlockedAccumulate& add);
  void write(const VectorInterlockedAccumulate& add);
  void write(const Convert& convert);

 private:
  // What Vulkan wants as constants, of an A matrix.
  using Origin = std::optional<std::pair<BufferId, MatrixLayout>>;

  Origin origin_of(const Expr& matrix) const;
  std::string holder_type(const MatrixType& type);
  std::string vector_type(ComponentType component, std::uint32_t length);
  const CooperativeVector& choose(const MatVec& product) const;
  void declare_vector(std::string_view name, VectorType type, std::string_view element);
  void declare_input(const CooperativeVector& entry, const Expr& input);
  void multiply(const CooperativeVector& entry, const MatVec& product, const VectorRef* bias);
  std::string bias_element(const Bias& bias, ComponentType result);

  Source& source_;
  Memory& memory_;
  std::map<VariableId, Origin> origins_;
};

}  // namespace tilecheck::kernel::glsl
