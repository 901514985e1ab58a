#include "pipeline/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "pipeline/format.h"
#include "pipeline/limits.h"
#include "support/bytes.h"
#include "support/error.h"

namespace tilecheck::pipeline {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLengthAt = kMagic.size() + 2;

char kind_letter(ComponentType type) {
  if (!numpy_has(type) || is_unsigned(type)) return 'u';
  return is_float(type) ? 'f' : 'i';
}

// The header is a Python dictionary, which NumPy always writes in this one way.
std::string_view field(std::string_view header, std::string_view start, char end) {
  const std::size_t found = header.find(start);
  const std::size_t stop =
      found == std::string_view::npos ? found : header.find(end, found + start.size());
  if (stop == std::string_view::npos) throw InputError("its header is not that of a plain array");
  return header.substr(found + start.size(), stop - found - start.size());
}

void read_dtype(std::string_view dtype, NpyHeader& result) {
  if (dtype.starts_with('>')) throw InputError("it is big-endian; save it as little-endian");
  if (dtype.size() == 3 && std::string_view("1248").find(dtype[2]) != std::string_view::npos) {
    result.element_size = dtype[2] - '0';
    // ml_dtypes calls its F8_E5M2 "f1".
    if (dtype[1] == 'V' || dtype.ends_with("f1")) return;
    for (const ComponentType type : kComponentTypes) {
      if (numpy_has(type) && kind_letter(type) == dtype[1] &&
          size_of(type) == result.element_size) {
        result.type = type;
        return;
      }
    }
  }
  throw InputError(fmt::format("its type '{}' is neither an integer nor a float of up to 64 bits",
                               dtype.substr(0, 16)));
}

}  // namespace

NpyHeader read_npy_header(std::string_view start) {
  if (!start.starts_with(kMagic) || start.size() < kLengthAt + 4) {
    throw InputError("it is not a .npy file");
  }
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3) {
    throw InputError(
        fmt::format("it has version {} of the .npy format; 1 to 3 are known", version));
  }
  const std::size_t length_size = version == 1 ? 2 : 4;
  std::uint64_t length = 0;
  std::memcpy(&length, &start[kLengthAt], length_size);
  NpyHeader result{.data_offset = kLengthAt + length_size + length, .elements = 1};
  if (result.data_offset > start.size()) throw InputError("its header is cut short or too long");
  const std::string_view header = start.substr(kLengthAt + length_size, length);

  read_dtype(field(header, "'descr': '", '\''), result);
  std::string_view shape = field(header, "'shape': (", ')');
  std::uint32_t long_axes = 0;
  while (!shape.empty()) {
    const std::string_view word = shape.substr(0, shape.find_first_of(", "));
    shape.remove_prefix(std::min(shape.size(), word.size() + 1));
    if (word.empty()) continue;
    const auto extent = parse_unsigned(word);
    if (!extent) throw InputError("its shape is malformed");
    if (*extent != 0 && result.elements > kMaxTotalBytes / *extent) {
      throw InputError(fmt::format("it is larger than the limit of {} bytes", kMaxTotalBytes));
    }
    result.elements *= *extent;
    if (*extent > 1) ++long_axes;
  }
  if (field(header, "'fortran_order': ", ',') != "False" && long_axes > 1) {
    throw InputError("it is in Fortran order; save numpy.ascontiguousarray() of it");
  }
  return result;
}

std::string write_npy_header(ComponentType type, std::span<const std::uint64_t> shape) {
  constexpr std::size_t kDataAlignment = 64;
  constexpr std::size_t kPrefix = kLengthAt + 2;
  std::string text = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': (",
                                 kind_letter(type), size_of(type));
  for (const std::uint64_t extent : shape) text += fmt::format("{},", extent);
  text += "), }";
  text.resize(round_up(kPrefix + text.size() + 1, kDataAlignment) - kPrefix, ' ');
  text.back() = '\n';
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace tilecheck::pipeline
