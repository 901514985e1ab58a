#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spec/component_type.h"

// The header of NumPy's .npy format.
namespace tilecheck::pipeline {

inline constexpr std::size_t kMaxNpyHeaderBytes = 65536;

struct NpyHeader {
  std::uint64_t data_offset = 0;
  std::uint64_t elements = 0;
  std::uint32_t element_size = 0;
  // None for bare bytes, which is how NumPy saves the types of ml_dtypes.
  std::optional<ComponentType> type;
};

// `start` is the first bytes of the file. Throws InputError with the cause alone.
NpyHeader read_npy_header(std::string_view start);

constexpr bool numpy_has(ComponentType type) {
  return !is_fp8(type) && type != ComponentType::BFloat16;
}

// A type that NumPy lacks is declared as unsigned integers that hold its bits.
std::string write_npy_header(ComponentType type, std::span<const std::uint64_t> shape);

}  // namespace tilecheck::pipeline
