#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "devices/cpu/choices.h"
#include "measure/probes.h"

// Holding the CPU device's choices to what a device computed.
namespace tilecheck::measure {

struct Agreement {
  std::uint64_t results = 0;
  std::uint64_t different = 0;
  std::uint64_t other_nans = 0;  // NaNs with other bits, which do not count as different.

  void add(const oracle::Matrix& one, const oracle::Matrix& other);
};

// What one probe gave at one wave size.
struct Evidence {
  cpu::ProductUse use;
  std::vector<Recording> recordings;
};

// What the CPU device gives for the product, which must have an addend.
oracle::Matrix predict(const oracle::Product& product, const cpu::ProductUse& use,
                       const cpu::Choices& choices);

void compare(const Evidence& evidence, const cpu::Choices& choices, Agreement& agreement);
bool fits(const Evidence& evidence, const cpu::Choices& choices);

// Every setting of the choices that decide a conversion, the defaults first.
std::vector<cpu::Choices> conversions_like(const cpu::Choices& choices);
// Every setting of the choices that decide a sum without a matrix unit, the defaults first.
std::vector<cpu::Choices> chains_like(const cpu::Choices& choices);

// A unit with which `choices` fit. Where several do, that of a known GPU comes first.
std::optional<cpu::MatrixUnit> fit_unit(const Evidence& evidence, cpu::Choices choices);

// For just this product. It says nothing yet about how that is computed.
cpu::MatrixUnit unit_of(const cpu::ProductUse& use);

}  // namespace tilecheck::measure
