#pragma once

#include <string>
#include <string_view>

#include "kernel/glsl/memory.h"
#include "kernel/glsl/source.h"

namespace tilecheck::kernel::glsl {

// The condition that a row-major or column-major matrix lies in its view; empty if it always does.
// LinAlg lets a device check a matrix as a whole.
std::string matrix_within(Source& source, BufferId buffer, const MatrixType& type,
                          MatrixLayout layout, std::string_view offset, std::string_view stride);

// Operations at Wave and ThreadGroup scope, as cooperative matrices.
class Matrices {
 public:
  Matrices(Source& source, Memory& memory) : source_(source), memory_(memory) {}

  void write(const MatrixLoad& load);
  void write(const MatrixStore& store);
  void write(const MatrixInterlockedAccumulate& add);
  void write(const Splat& splat);
  void write(const Cast& cast);
  void write(const Length& length);
  void write(const GetCoordinate& get);
  void write(const Get& get);
  void write(const Set& set);
  void write(const Multiply& multiply);
  void write(const MultiplyAccumulate& multiply);
  void write(const Accumulate& add);

 private:
  std::string arguments(const MatrixType& type, const Place& place);
  std::string within(const MatrixType& type, const Place& place);
  std::string zero(const MatrixType& type);
  std::string has_element(VariableId matrix, const Expr& index);
  void multiply_add(VariableId accumulator, VariableId a, VariableId b);
  void cast(std::string_view result, const MatrixType& to, VariableId matrix, bool transpose);
  bool cast_by_driver(std::string_view result, const MatrixType& to, VariableId matrix,
                      bool transpose);

  Source& source_;
  Memory& memory_;
};

}  // namespace tilecheck::kernel::glsl
