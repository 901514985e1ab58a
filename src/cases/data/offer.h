#pragma once

#include <optional>
#include <vector>

#include "caps/capabilities.h"

namespace tilecheck::cases {

// The few types and shapes that a GPU has, which fixed samples mostly miss. Families cover their
// axes again over these. It is empty for a device that takes any shape and nearly every type.
struct Offer {
  explicit Offer(const std::vector<caps::Configuration>& advertised);

  struct Product {
    MatrixScope scope = MatrixScope::Wave;
    caps::ProductTypes types;
    ProductShape shape;
  };

  // The smallest that the device lists. A Wave or ThreadGroup matrix of another shape is left to
  // the `advertised` cases.
  std::optional<MatrixType> tile(ComponentType component, MatrixUse use, MatrixScope scope) const;
  // A shape for the first that the second can have too, perhaps transposed: one that is listed for
  // both, or else a multiple of a tile of each.
  std::optional<Shape> common_shape(const MatrixType& one, const MatrixType& other,
                                    bool transposed = false) const;

  std::vector<MatrixType> tiles;  // One for each component, use and scope.
  std::vector<ComponentType> components;
  std::vector<Product> products;                 // One for each scope and types.
  std::vector<caps::VectorMatrixQuery> vectors;  // Without a bias.

 private:
  std::vector<MatrixType> listed_;
};

}  // namespace tilecheck::cases
