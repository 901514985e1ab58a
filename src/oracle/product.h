#pragma once

#include <optional>
#include <vector>

#include "oracle/acceptable.h"
#include "oracle/matrix.h"

// Matrix products, in wide integers. docs/judgement.md derives the bounds.
namespace tilecheck::oracle {

// a * b + addend. Vectors times a matrix, and a sum of outer products, are such products too.
struct Product {
  Matrix a;
  Matrix b;
  ComponentType result = ComponentType::F32;
  std::optional<Matrix> addend;
};

// What a device may do beyond adding in any order, with any rounding, in a type at least as wide as
// the result's.
struct Latitude {
  // EMULATED_OUTPUTS: a float sum may be kept in a narrower type.
  bool narrower_sums = false;
  // Vulkan: operands may be narrowed with the sum, any subnormal may be flushed, and a result that
  // depends on an infinity or a NaN is undefined.
  bool fast_math = false;
  // Each element of `a` may first be converted to this float type, or not.
  std::optional<ComponentType> a_narrowed_to;

  bool operator==(const Latitude&) const = default;
};

// The narrowest types in which a float sum may be kept. The first is the result's.
std::vector<ComponentType> working_types(ComponentType a, ComponentType b, ComponentType result,
                                         const Latitude& latitude);

// Throws CaseError unless every order of summation gives this result without rounding or overflow.
Matrix exact_product(const Product& product);

// The exact product, which is checked as above, with what matrix hardware or the latitude may make
// of it.
AcceptableMatrix exact_product(const Product& product, const Latitude& latitude);

// Every result that rounding can lead to, for a float result and any operands.
AcceptableMatrix bounded_product(const Product& product, const Latitude& latitude = {});

// The same for a + b, element by element, in the float type of `a`.
AcceptableMatrix bounded_sum(const Matrix& a, const Matrix& b);

}  // namespace tilecheck::oracle
