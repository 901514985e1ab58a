#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "devices/cpu/choices.h"
#include "devices/cpu/linalg/operands.h"

namespace tilecheck::cpu {

// Which thread holds which element of a Wave or ThreadGroup matrix. Each element has one owner,
// whose value the matrix operations see. With duplicates, a thread also holds the next one's.
class Distribution {
 public:
  Distribution(const Choices& choices, const MatrixType& type, std::uint32_t threads);

  std::uint32_t length(std::uint32_t thread) const;

  // The element's number in row order, plus the number of elements if it is a duplicate. None if
  // the index is out of range.
  std::optional<std::uint32_t> position(ElementIndex index) const;

  // The thread at each position. Valid until this thread's next call.
  const std::vector<std::uint16_t>& holders() const;

  bool operator==(const Distribution&) const = default;

 private:
  std::uint32_t owned_before(std::uint32_t thread) const;
  std::uint32_t owned(std::uint32_t thread) const;
  std::uint32_t element(ElementIndex index) const;

  LaneMap map_;
  bool duplicates_;
  MatrixType type_;
  std::uint32_t threads_;
};

}  // namespace tilecheck::cpu
