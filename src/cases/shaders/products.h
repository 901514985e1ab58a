#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cases/data/operands.h"
#include "cases/framework/case_builder.h"
#include "cases/framework/plan.h"

// The shaders of the three kinds of product, for every family that runs one. A shader computes
// several samples at once, each in a wave or a group of its own.
namespace tilecheck::cases {

struct Sample {
  oracle::Product operands;
  oracle::AcceptableMatrix result;
  std::string label;
  std::optional<Rule> rule;  // None is the case's first.
};

using Sampler = std::function<Sample(Data& data, const OperandRequest&, std::uint32_t index)>;

// The styles in turn.
Sampler exact_samples(Style first = Style::Dense);

// Of A, B and the accumulator.
struct ProductLayouts {
  MatrixLayout a = MatrixLayout::RowMajor;
  MatrixLayout b = MatrixLayout::RowMajor;
  MatrixLayout accumulator = MatrixLayout::RowMajor;
};

struct MatrixProduct {
  MatrixScope scope = MatrixScope::Wave;
  caps::ProductTypes types;
  ProductShape shape;
  bool accumulates = true;
  ProductLayouts layouts;
  std::uint32_t samples = 8;
  bool stores_operands = false;  // After the operation, which must not have changed them.
};

enum class BiasForm : std::uint8_t { Vector, Memory };

struct Bias {
  ComponentType type = ComponentType::F32;
  BiasForm form = BiasForm::Vector;
};

struct VectorTypes {
  ComponentType input = ComponentType::F16;  // Interpreted, unless it is native.
  ComponentType matrix = ComponentType::F16;
  ComponentType result = ComponentType::F16;
};

struct VectorProduct {
  VectorTypes types;
  Shape shape;
  MatrixLayout layout = MatrixLayout::RowMajor;
  std::optional<Bias> bias;
  std::uint32_t threads = 1;                    // Of a group; each has its own input and bias.
  std::uint32_t samples = 1;                    // An optimal layout has room for just one.
  std::optional<ComponentType> converted_from;  // The input is what Convert makes of this type.
  MatrixLayout host_layout = MatrixLayout::RowMajor;
};

// The products of all threads are added to one matrix.
struct OuterProduct {
  ComponentType input = ComponentType::F16;
  ComponentType result = ComponentType::F16;
  Shape shape;
  std::uint32_t threads = 1;
  std::uint32_t groups = 1;
};

// Each starts a case, with the product's parameters and rules. The first rule is `rule`, if given.
CaseBuilder builder_of(std::string_view prefix, const MatrixProduct& product,
                       std::optional<Rule> rule = {});
CaseBuilder builder_of(std::string_view prefix, const VectorProduct& product,
                       std::optional<Rule> rule = {});
CaseBuilder builder_of(std::string_view prefix, const OuterProduct& product,
                       std::optional<Rule> rule = {});

void plan_product(Plan& plan, const MatrixProduct& product, const Sampler& sampler);
void plan_product(Plan& plan, const VectorProduct& product, const Sampler& sampler);
void plan_product(Plan& plan, const OuterProduct& product, const Sampler& sampler);

}  // namespace tilecheck::cases
