#include "devices/cpu/engine/transpose.h"

#include <cstring>
#include <utility>

namespace tilecheck::cpu {
namespace {

// Every processor that matters has vectors of 16 bytes, so this needs no dispatch.
constexpr std::size_t kRowBytes = 16;

template <typename T>
struct Square {
  static constexpr std::size_t kSide = kRowBytes / sizeof(T);
  using Row [[gnu::vector_size(kRowBytes)]] = T;

  template <std::size_t kFirst, std::size_t... kIndex>
  static Row interleave(Row a, Row b, std::index_sequence<kIndex...> /*indices*/) {
    return __builtin_shufflevector(a, b, (kFirst + kIndex / 2 + kIndex % 2 * kSide)...);
  }

  // Interleaving the upper rows with the lower, once for each bit of an index, transposes.
  template <typename From, typename To>
  static void transpose(From from, To to) {
    constexpr std::make_index_sequence<kSide> kIndices;
    Row rows[kSide];
    Row next[kSide];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSide; ++i) std::memcpy(&rows[i], from(i), kRowBytes);
#pragma GCC unroll 3
    for (std::size_t done = 1; done < kSide; done *= 2) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kSide / 2; ++i) {
        next[2 * i] = interleave<0>(rows[i], rows[i + kSide / 2], kIndices);
        next[2 * i + 1] = interleave<kSide / 2>(rows[i], rows[i + kSide / 2], kIndices);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kSide; ++i) rows[i] = next[i];
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSide; ++i) std::memcpy(to(i), &rows[i], kRowBytes);
  }
};

// Calls move(square, its rows in the register, its rows in memory) for each square.
template <typename Byte, typename Move>
void for_each_square(Byte* lanes, std::span<std::uint8_t* const> vectors, RegisterShape shape,
                     Move move) {
  const auto each = [=]<typename T>(Square<T> square) {
    for (std::size_t lane = 0; lane < vectors.size(); lane += square.kSide) {
      for (std::size_t element = 0; element < shape.length; element += square.kSide) {
        move(
            square,
            [=](std::size_t i) {
              return lanes + ((element + i) * vectors.size() + lane) * sizeof(T);
            },
            [=](std::size_t i) { return vectors[lane + i] + element * sizeof(T); });
      }
    }
  };
  shape.element_bytes == 2 ? each(Square<std::uint16_t>{}) : each(Square<std::uint32_t>{});
}

}  // namespace

bool transposes_whole(RegisterShape shape, std::uint32_t lanes) {
  return (shape.element_bytes == 2 || shape.element_bytes == 4) && shape.bytes() % kRowBytes == 0 &&
         lanes * shape.element_bytes >= kRowBytes;
}

void gather_vectors(std::uint8_t* lanes, std::span<std::uint8_t* const> vectors,
                    RegisterShape shape) {
  for_each_square(lanes, vectors, shape, [](auto square, auto in_register, auto in_memory) {
    square.transpose(in_memory, in_register);
  });
}

void scatter_vectors(const std::uint8_t* lanes, std::span<std::uint8_t* const> vectors,
                     RegisterShape shape) {
  for_each_square(lanes, vectors, shape, [](auto square, auto in_register, auto in_memory) {
    square.transpose(in_register, in_memory);
  });
}

}  // namespace tilecheck::cpu
