#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "check/checks/marks.h"
#include "support/bytes.h"

namespace tilecheck::check {

// The marks of an array's bytes. Callers keep within its size.
class MarkedMemory {
 public:
  void reset(std::size_t size, bool is_set) {
    bits_.assign(size, is_set ? 0 : 0xff);
    origins_.clear();
  }

  bool is_set(std::uint64_t begin, std::uint64_t end) const {
    std::uint64_t any = 0;
    for (; begin + 8 <= end; begin += 8) any |= read_unaligned<std::uint64_t>(&bits_[begin]);
    for (; begin < end; ++begin) any |= bits_[begin];
    return any == 0;
  }

  void set(std::uint64_t begin, std::uint64_t end) { std::memset(&bits_[begin], 0, end - begin); }

  // Bytes that were never written take `reader` as their origin. Its detail is their offset.
  Mark read(std::uint64_t address, std::uint32_t size, Origin reader) const {
    Mark mark;
    for (std::uint32_t i = size; i-- > 0;) {
      const std::uint8_t bits = bits_[address + i];
      if (bits == 0) continue;
      mark.bits |= std::uint64_t{bits} << 8 * i;
      mark.origin = origins_.empty() ? Origin{} : origins_[address + i];
      if (mark.origin.kind == Origin::Kind::Unplaced) {
        mark.origin = reader;
        mark.origin.detail += i;
      }
    }
    return mark;
  }

  void write(std::uint64_t address, std::uint32_t size, const Mark& mark) {
    std::memcpy(&bits_[address], &mark.bits, size);
    if (!mark) return;
    origins_.resize(bits_.size());
    std::fill_n(&origins_[address], size, mark.origin);
  }

 private:
  Bytes bits_;
  std::vector<Origin> origins_;  // Empty until a mark is written.
};

}  // namespace tilecheck::check
