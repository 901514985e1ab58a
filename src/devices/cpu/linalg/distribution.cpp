#include "devices/cpu/linalg/distribution.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/ids.h"

namespace tilecheck::cpu {

std::uint32_t Distribution::owned_before(std::uint32_t thread) const {
  const std::uint32_t elements = type_.shape.elements();
  switch (map_) {
    case LaneMap::Interleaved:
      return thread * (elements / threads_) + std::min(thread, elements % threads_);
    case LaneMap::Scattered: {
      // An odd thread takes half of the share of the one before it.
      const bool early = thread % 2 == 1 && thread < threads_;
      const std::uint64_t halves = 2 * thread - (early ? 1 : 0);
      return static_cast<std::uint32_t>(halves * elements / (2 * threads_));
    }
    default: return std::min(elements, thread * divide_up(elements, threads_));
  }
}

std::uint32_t Distribution::owned(std::uint32_t thread) const {
  return owned_before(thread + 1) - owned_before(thread);
}

std::uint32_t Distribution::element(ElementIndex index) const {
  if (map_ == LaneMap::Interleaved) return index.index * threads_ + index.thread;
  const Shape shape = type_.shape;
  const std::uint32_t nth = owned_before(index.thread) + index.index;
  if (map_ == LaneMap::RowBlocks) return nth;
  if (map_ == LaneMap::ColumnBlocks) return nth % shape.rows * shape.columns + nth / shape.rows;
  // A prime above any element count permutes them. As on hardware, matrices of another use or
  // element size are spread differently.
  constexpr std::uint64_t kPrime = 2654435761;
  const std::uint64_t shift = index_of(type_.use) + 3 * size_of(type_.component);
  return static_cast<std::uint32_t>((nth + shift) * kPrime % shape.elements());
}

std::uint32_t Distribution::length(std::uint32_t thread) const {
  return owned(thread) + (duplicates_ ? owned((thread + 1) % threads_) : 0);
}

std::optional<std::uint32_t> Distribution::position(ElementIndex index) const {
  const std::uint32_t own = owned(index.thread);
  if (index.index < own) return element(index);
  const ElementIndex original{(index.thread + 1) % threads_, index.index - own};
  if (!duplicates_ || original.index >= owned(original.thread)) return std::nullopt;
  return type_.shape.elements() + element(original);
}

const std::vector<std::uint16_t>& Distribution::holders() const {
  thread_local std::optional<Distribution> cached;
  thread_local std::vector<std::uint16_t> holders;
  if (cached == *this) return holders;
  cached = *this;
  holders.resize(std::size_t{type_.shape.elements()} * (duplicates_ ? 2 : 1));
  for (std::uint32_t thread = 0; thread < threads_; ++thread) {
    for (ElementIndex index{thread}; const auto at = position(index); ++index.index) {
      holders[*at] = static_cast<std::uint16_t>(thread);
    }
  }
  return holders;
}

}  // namespace tilecheck::cpu
