#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "devices/vulkan/glsl/buffers.h"
#include "devices/vulkan/glsl/places.h"

namespace tilecheck::vulkan::glsl {

// Operations at Thread scope, as cooperative vectors.
class Vectors {
 public:
  Vectors(Source& source, Values& values, Buffers& buffers)
      : source_(source), values_(values), buffers_(buffers) {}

  // An instruction of the kind Vector, or a Thread-scope matrix's load or accumulation.
  void write(const Instruction& instruction);

 private:
  struct StoredBias {
    Memory& memory;
    std::string offset;
  };

  std::string vector_type(ComponentType component, std::uint32_t length);
  void declare_vector(std::string_view name, VectorType type, std::string_view element);
  void pack(std::string_view words, VectorType type, std::string_view element);
  void when_usable(const Place& place, Shape shape, const Body& body);

  void load(const Instruction& instruction);
  const CooperativeVector* entry_for(const Instruction& product, MatrixLayout layout) const;
  std::string obstacle_to(const Instruction& product, MatrixLayout layout) const;
  std::optional<StoredBias> stored_bias(const Instruction& product, const CooperativeVector& entry);
  void declare_input(const Instruction& product, const CooperativeVector& entry);
  void multiply(const Instruction& product, const Place& place);
  void multiply(const Instruction& product);

  void outer_product(const Instruction& instruction);
  void accumulate_outer_product(const Instruction& instruction);
  void accumulate_vector(const Instruction& instruction, Memory& view);
  void convert(const Instruction& instruction);

  Source& source_;
  Values& values_;
  Buffers& buffers_;
};

}  // namespace tilecheck::vulkan::glsl
