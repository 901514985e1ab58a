#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pipeline/format.h"
#include "spec/matrix.h"
#include "support/bytes.h"

namespace tilecheck::pipeline {

struct Fill {
  std::uint64_t bits = 0;
};

// Uniform from `min` to `max`, which are values of the buffer's format.
struct RandomFill {
  std::uint64_t seed = 0;
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  bool whole_numbers = false;
};

class DataReader;

// A file whose header has been checked.
struct DataFile {
  std::filesystem::path path;
  std::shared_ptr<DataReader> reader;
};

// Only listed data is held, so that every size is checked before anything large is allocated.
struct Buffer {
  std::string origin;
  std::string name;
  Format format = Format::Hex8;
  std::uint32_t channels = 1;
  std::uint32_t stride = 0;
  std::uint32_t array_size = 1;
  std::uint64_t size = 0;  // Bytes, of each element of a resource array.
  std::variant<Fill, RandomFill, DataFile, std::vector<Bytes>> source;
  // The optimal layout of the matrices that it holds from the start.
  std::optional<MatrixLayout> converted_to;

  std::uint32_t element_size() const { return stride != 0 ? stride : size_of(format) * channels; }
};

// What one element of the resource array starts as. Throws InputError if its file is at fault.
Bytes initial_bytes(const Buffer& buffer, std::uint32_t array_index);

// "Out", or "Out[2]" in an array.
std::string element_name(const Buffer& buffer, std::uint32_t array_index);

}  // namespace tilecheck::pipeline
