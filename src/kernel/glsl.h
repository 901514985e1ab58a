#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/kernel.h"

// Kernels as Vulkan GLSL. docs/vulkan.md has the mapping, and the reason for each bridge.
namespace tilecheck::kernel {

// One entry of a driver's cooperative matrix properties.
struct CooperativeMatrix {
  ComponentType a = ComponentType::F16;
  ComponentType b = ComponentType::F16;
  ComponentType accumulator = ComponentType::F16;
  ProductShape shape;
  bool flexible = false;  // Multiples of the shape will do.
  MatrixScope scope = MatrixScope::Wave;
  std::uint32_t group_size = 0;  // At ThreadGroup scope.

  bool operator==(const CooperativeMatrix&) const = default;
};

// One entry of a driver's cooperative vector properties.
struct CooperativeVector {
  ComponentType input = ComponentType::F16;
  ComponentType interpretation = ComponentType::F16;
  bool packed = false;  // The input is words that hold the interpretation's bits.
  ComponentType matrix = ComponentType::F16;
  ComponentType bias = ComponentType::F16;
  ComponentType result = ComponentType::F16;
  bool transpose = false;

  // Whether it computes LinAlg's product for such a vector, or for such a result.
  bool takes(ComponentType vector) const;
  bool gives(ComponentType type) const;
};

// What a driver offers beyond the features that every kernel may use.
struct GlslTarget {
  std::vector<CooperativeMatrix> matrices;
  std::uint32_t max_flexible_dimension = 0;
  bool matrix_conversions = false;
  bool per_element_operations = false;

  std::vector<CooperativeVector> vectors;
  std::uint32_t max_vector_length = 0;
  bool training = false;
  std::vector<ComponentType> training_sums;  // Of outer products and of vectors.

  // The types that have an atomic add.
  std::vector<ComponentType> buffer_atomics;
  std::vector<ComponentType> shared_atomics;
  bool f16_pair_atomics = false;

  std::vector<ComponentType> extra_floats;  // Among F64, BFloat16 and the FP8 types.
  std::vector<ComponentType> keeps_subnormals;

  std::uint32_t shared_bytes = 0;
  std::uint32_t shared_bytes_for_group_matrices = 0;  // What the driver reserves for them.

  // A wave's lanes run in step, so a memory barrier orders them without a control barrier.
  bool lanes_in_step = false;

  // Null if the driver lists no such product.
  const CooperativeMatrix* find_product(const MatrixType& a, const MatrixType& b,
                                        ComponentType accumulator, std::uint32_t group_size) const;
  bool has_matrix(const MatrixType& type, std::uint32_t group_size) const;
};

// A driver that lists whatever the kernel uses, and has every optional feature.
GlslTarget ideal_target(const Kernel& kernel);

// Buffer i of the kernel is the storage buffer at binding i, and scratch memory follows them. The
// push constants are the parameters, then each view's length in bytes if the kernel needs bounds
// checks. The module must be given the execution modes SignedZeroInfNanPreserve, RoundingModeRTE
// and, as the target has it, DenormPreserve: GLSL cannot declare one mode for several widths.
struct GlslShader {
  std::string text;
  std::vector<std::string> emulated;  // The operations that were built out of others.
  bool multiplies = false;
  std::uint32_t scratch_bytes_per_group = 0;
  std::uint32_t view_alignment = 0;  // In bytes.
};

// The target has no way to do what the kernel does. The text says why.
class Inexpressible : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

GlslShader write_glsl(const Kernel& kernel, const GlslTarget& target);

}  // namespace tilecheck::kernel
