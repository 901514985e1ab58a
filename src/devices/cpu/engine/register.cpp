#include "devices/cpu/engine/register.h"

#include <algorithm>

#include <type_traits>

#include "devices/cpu/linalg/element_size.h"

namespace tilecheck::cpu {

std::uint64_t Register::bits(std::uint32_t lane, std::uint32_t index) const {
  const std::uint8_t* const from = element(lane, index);
  switch (shape_.element_bytes) {
    case 1: return *from;
    case 2: return read_unaligned<std::uint16_t>(from);
    case 4: return read_unaligned<std::uint32_t>(from);
    default: return read_unaligned<std::uint64_t>(from);
  }
}

void Register::read_lane(std::uint32_t lane, std::uint8_t* to) const {
  if (is_uniform()) {
    std::memcpy(to, one_, shape_.bytes());
    return;
  }
  with_element_size(shape_.element_bytes, [&](auto size) {
    for (std::size_t i = 0; i < shape_.length; ++i) {
      std::memcpy(to + i * size, lanes_ + (i * lane_count_ + lane) * size, size);
    }
  });
}

LaneMask Register::true_lanes(LaneMask among) const {
  if (is_uniform()) return *one_ != 0 ? among : LaneMask{};
  // The product collects the low bits of eight bytes in its top byte. Storage is padded to eight.
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  constexpr std::uint64_t kCollect = 0x0102040810204080;
  const auto word = [&](std::uint32_t first) {
    std::uint64_t bits = 0;
    for (std::uint32_t lane = first; lane < std::min(lane_count_, first + 64); lane += 8) {
      const std::uint64_t flags = read_unaligned<std::uint64_t>(lanes_ + lane) & kLowBits;
      bits |= flags * kCollect >> 56 << (lane - first);
    }
    return bits;
  };
  return LaneMask{{word(0), word(64)}} & among;
}

LaneMask Register::lanes_like(std::uint32_t lane, LaneMask among) const {
  if (is_uniform()) return among;
  with_element_size(shape_.element_bytes, [&](auto size) {
    for (std::size_t i = 0; i < shape_.length; ++i) {
      const std::uint8_t* const row = lanes_ + i * lane_count_ * size;
      LaneMask alike;
      among.for_each([&](std::uint32_t other) {
        if (std::memcmp(row + other * size, row + lane * size, size) == 0) alike.add(other);
      });
      among = alike;
    }
  });
  return among;
}

void Register::assign(const Register& from) {
  if (!from.is_uniform()) {
    std::memcpy(write_lanes(), from.lanes_, shape_.bytes() * lane_count_);
    return;
  }
  with_element_size(shape_.bytes(), [&](auto size) { std::memcpy(write_one(), from.one_, size); });
}

void Register::merge(Register& from, LaneMask mask) {
  if (is_uniform() && from.is_uniform() && std::memcmp(one_, from.one_, shape_.bytes()) == 0) {
    return;
  }
  lanes();
  const std::uint8_t* source = from.lanes();
  std::uint8_t* target = write_lanes();
  with_element_size(shape_.element_bytes, [&](auto size) {
    const std::size_t row = lane_count_ * size;
    for (std::uint32_t i = shape_.length; i > 0; --i, source += row, target += row) {
      mask.for_each([=](std::uint32_t lane) {
        std::memcpy(target + lane * size, source + lane * size, size);
      });
    }
  });
}

void Register::spread() {
  form_ = Form::Both;
  with_element_size(shape_.element_bytes, [this](auto size) {
    std::uint8_t* to = lanes_;
    const std::size_t row = lane_count_ * size;
    for (const std::uint8_t *from = one_, *end = one_ + shape_.bytes(); from != end; from += size) {
      if constexpr (std::is_integral_v<decltype(size)>) {
        for (std::size_t at = 0; at < row; at += size) std::memcpy(to + at, from, size);
      } else {
        // Whole 16-byte runs. A short row runs on into the next, or into the padding.
        std::uint64_t word = 0;
        std::memcpy(&word, from, size);
        for (std::size_t filled = size; filled < sizeof word; filled *= 2)
          word |= word << 8 * filled;
        using Run [[gnu::vector_size(16)]] = std::uint64_t;
        for (std::size_t at = 0; at < row; at += sizeof(Run))
          write_unaligned(to + at, Run{word, word});
      }
      to += row;
    }
  });
}

}  // namespace tilecheck::cpu
