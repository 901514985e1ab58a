#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "devices/vulkan/glsl/source.h"

namespace tilecheck::vulkan::glsl {

// The shape as it lies in memory: its rows are what the stride separates.
Shape lines_of(Shape shape, MatrixLayout layout);
// GLSL's name for RowMajor or ColMajor.
std::string_view matrix_layout_name(MatrixLayout layout);

// A matrix in scratch memory, where any thread of its scope can reach any element. Emulations go
// this way because several threads may hold one element, and two types may be held differently.
class Staged {
 public:
  // `skip` is the bytes of scratch memory that are already in use.
  Staged(Source& source, const MatrixType& type, MatrixLayout layout, std::uint32_t skip = 0);

  std::uint32_t bytes() const { return lines_.rows * stride_; }
  void store(std::string_view matrix) const { transfer("coopMatStore", matrix); }
  // The memory is free after it.
  void load(std::string_view matrix) const;
  void synchronise() const;

  // The element at place at_ of line line_, or one after it.
  std::string element(std::string_view at = "at_") const;

  // Shares each line's elements among the threads, `width` at a time. What was stored before is
  // visible in the loop, and what the loop stored is visible after it.
  void for_each_element(std::uint32_t width, const Body& body) const;

 private:
  bool is_wave() const { return type_.scope == MatrixScope::Wave; }
  std::string scratch(ComponentType element) const;
  void transfer(std::string_view function, std::string_view matrix) const;

  Source& source_;
  MatrixType type_;
  MatrixLayout layout_;
  Shape lines_;
  std::uint32_t stride_;
  std::string start_;
};

}  // namespace tilecheck::vulkan::glsl
