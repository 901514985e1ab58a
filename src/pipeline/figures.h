#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spec/component_type.h"
#include "support/bytes.h"

namespace tilecheck::pipeline {

// Values are already text: "2.5 (0x4100)".
struct Element {
  std::string place;  // "Out[17]"
  std::string expected;
  std::string actual;
};

struct NotFinite {
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

// How two buffers of one type differ.
struct Figures {
  std::uint64_t total = 0;
  std::uint64_t differing = 0;  // In any bit.
  // Of the absolute differences, over all the elements that are finite in both.
  double largest_error = 0;
  double rms_error = 0;
  // The first where a NaN or an infinity meets something else, or else that of the largest error.
  std::optional<Element> worst;
  NotFinite actual;
  NotFinite expected;
};

class FigureTally {
 public:
  explicit FigureTally(ComponentType type) : type_(type) {}

  // Both have one size. An element that the end cuts off is filled with zeros.
  void add(std::string_view name, ByteSpan actual, ByteSpan expected);
  Figures figures() const;

 private:
  ComponentType type_;
  Figures figures_;
  std::uint64_t finite_ = 0;
  double norm_ = 0;  // The root of the sum of the squared errors.
  double worst_error_ = -1;
};

}  // namespace tilecheck::pipeline
