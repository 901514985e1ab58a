#include "pipeline/read_buffer.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <memory>

#include "oracle/encoding.h"
#include "pipeline/data_file.h"
#include "pipeline/limits.h"
#include "support/error.h"

namespace tilecheck::pipeline {
namespace {

using yaml::Node;

Bytes read_list(const Node& node, Format format) {
  const std::vector<Node> items = node.items();
  const std::uint32_t width = size_of(format);
  Bytes bytes(items.size() * width);
  for (std::size_t i = 0; i < items.size(); ++i) {
    oracle::write_element(component_of(format), bytes, i * width, read_value(items[i], format));
  }
  return bytes;
}

void read_data(const Node& node, Buffer& buffer) {
  const std::vector<Node> lists = buffer.array_size == 1 ? std::vector{node} : node.items();
  if (lists.size() != buffer.array_size) {
    node.refuse(fmt::format("ArraySize is {}, so Data needs that many lists, but it has {} items",
                            buffer.array_size, lists.size()));
  }
  std::vector<Bytes> listed;
  for (const Node& list : lists) {
    listed.push_back(read_list(list, buffer.format));
    if (listed.back().size() != listed.front().size()) {
      list.refuse("every list of an array must be as long as the first");
    }
  }
  buffer.size = listed.front().size();
  buffer.source = std::move(listed);
}

RandomFill read_random_fill(const Node& node, Format format) {
  node.allow_keys({"Seed", "Min", "Max", "WholeNumbers"});
  const ComponentType type = component_of(format);
  const auto bound = [&](std::string_view key, const oracle::Number& otherwise) {
    const auto given = node.find(key);
    // Bounds are numbers even where the data is written as bit patterns.
    return given ? read_value(*given, number_format(type)) : oracle::encode(type, otherwise);
  };
  const bool unit = is_float(type) || format == Format::Bool;
  RandomFill fill{.seed = node["Seed"].integer(0, UINT64_MAX),
                  .min = bound("Min", is_float(type) ? oracle::Number(-1) : oracle::lowest(type)),
                  .max = bound("Max", unit ? oracle::Number(1) : oracle::largest(type))};
  if (const auto whole = node.find("WholeNumbers")) fill.whole_numbers = whole->boolean();
  const oracle::Number min = oracle::decode(type, fill.min);
  const oracle::Number max = oracle::decode(type, fill.max);
  if (!min.is_finite() || !max.is_finite() || min > max) {
    node.refuse("Min and Max must be finite, and Min no more than Max");
  }
  if (fill.whole_numbers && (min.exponent() < 0 || max.exponent() < 0)) {
    node.refuse("with WholeNumbers, Min and Max must be whole too");
  }
  return fill;
}

void read_data_file(const Node& node, const std::filesystem::path& folder, Buffer& buffer) {
  const Node file = node["DataFile"];
  DataRequest request{.path = folder / file.text(),
                      .buffer_name = buffer.name,
                      .format = buffer.format,
                      .array_size = buffer.array_size};
  if (const auto array = node.find("DataArray")) request.array = array->text();
  try {
    const auto reader = std::make_shared<DataReader>(request);
    buffer.size = reader->element_bytes();
    buffer.source = DataFile{request.path, reader};
  } catch (const InputError& error) {
    file.refuse(fmt::format("cannot use {}: {}", request.path.string(), error.what()));
  }
}

void read_source(const Node& node, const std::filesystem::path& folder, Buffer& buffer) {
  const auto data = node.find("Data");
  const auto file = node.find("DataFile");
  const auto value = node.find("FillValue");
  const auto random = node.find("FillRandom");
  if (const auto size = node.find("FillSize")) buffer.size = size->integer(0, kMaxBufferBytes);
  const std::uint64_t fill = value ? read_value(*value, buffer.format) : 0;

  if (buffer.size == 0 && (fill != 0 || random)) {
    node.refuse(fmt::format("{} needs FillSize, in bytes", random ? "FillRandom" : "FillValue"));
  }
  if (int{data.has_value()} + int{file.has_value()} + int{buffer.size > 0} != 1) {
    node.refuse(fmt::format("buffer {} needs exactly one of Data, DataFile and FillSize",
                            yaml::excerpt(buffer.name)));
  }
  if (value && random) node.refuse("FillValue and FillRandom exclude each other");
  if (node.find("DataArray") && !file) node.refuse("DataArray needs DataFile");

  if (data) {
    read_data(*data, buffer);
  } else if (file) {
    read_data_file(node, folder, buffer);
  } else if (random) {
    buffer.source = read_random_fill(*random, buffer.format);
  } else {
    buffer.source = Fill{fill};
  }
}

}  // namespace

Format read_format(const Node& node) {
  return static_cast<Format>(node.choice("format", format_names()));
}

std::uint64_t read_value(const Node& node, Format format) {
  const auto bits = parse_value(format, node.text());
  if (!bits) {
    node.refuse(fmt::format("{} does not fit {}, which takes {}", yaml::excerpt(node.text()),
                            name(format), accepted_values(format)));
  }
  return *bits;
}

Buffer read_buffer(const Node& node, const std::filesystem::path& folder) {
  if (const auto old = node.find("ZeroInitSize")) old->refuse("ZeroInitSize is now FillSize");
  node.allow_keys({"Name", "Format", "Channels", "Stride", "ArraySize", "Data", "DataFile",
                   "DataArray", "FillSize", "FillValue", "FillRandom", "OutputProps",
                   "ConvertedTo"});
  Buffer buffer{.origin = node.origin(),
                .name = std::string(node["Name"].text()),
                .format = read_format(node["Format"])};
  if (const auto channels = node.find("Channels")) buffer.channels = channels->uint32(1, 1 << 20);
  if (const auto stride = node.find("Stride")) buffer.stride = stride->uint32();
  if (const auto count = node.find("ArraySize")) buffer.array_size = count->uint32(1, kMaxBuffers);
  if (buffer.stride != 0 && buffer.channels != 1) {
    node.refuse("a buffer has either a Stride or several Channels, not both");
  }
  // These describe the data as an image, which nothing here writes.
  if (const auto image = node.find("OutputProps")) {
    image->allow_keys({"Width", "Height", "Depth", "MipLevels"});
  }
  if (const auto layout = node.find("ConvertedTo")) {
    constexpr std::array<std::string_view, 2> kNames = {"MulOptimal", "OuterProductOptimal"};
    buffer.converted_to = layout->choice("optimal layout", kNames) == 0
                              ? MatrixLayout::MulOptimal
                              : MatrixLayout::OuterProductOptimal;
  }
  read_source(node, folder, buffer);
  return buffer;
}

}  // namespace tilecheck::pipeline
