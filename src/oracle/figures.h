#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "oracle/mismatch.h"
#include "spec/component_type.h"
#include "support/bytes.h"

namespace tilecheck::oracle {

class FigureTally {
 public:
  explicit FigureTally(ComponentType type) : type_(type) {}

  // Both have one size. An element that the end cuts off is filled with zeros.
  void add(ByteSpan actual, ByteSpan expected,
           const std::function<std::string(std::size_t index)>& place);
  // Its places are as "Out[17]".
  void add(std::string_view name, ByteSpan actual, ByteSpan expected);
  Figures figures() const;

 private:
  ComponentType type_;
  Figures figures_;
  std::uint64_t finite_ = 0;
  double norm_ = 0;  // The root of the sum of the squared errors.
  double worst_error_ = -1;
};

}  // namespace tilecheck::oracle
