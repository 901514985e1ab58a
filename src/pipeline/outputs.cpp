#include "pipeline/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "oracle/encoding.h"
#include "pipeline/npy.h"
#include "pipeline/yaml.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ids.h"

namespace tilecheck::pipeline {
namespace {

std::string write_shortened_list(Format format, ByteSpan bytes, std::uint64_t limit,
                                 std::size_t indent) {
  const std::uint64_t values = bytes.size() / size_of(format);
  if (values <= limit) return write_list(format, bytes, indent);
  return fmt::format("{}  # The first {} of {} values; --print or --save gives all.",
                     write_list(format, bytes.first(limit * size_of(format)), indent), limit,
                     values);
}

void refuse_to_replace_input(const Pipeline& pipeline, const std::filesystem::path& path) {
  for (const Buffer& buffer : pipeline.buffers) {
    std::error_code missing;
    const auto* data = std::get_if<DataFile>(&buffer.source);
    if (data != nullptr && std::filesystem::equivalent(data->path, path, missing)) {
      throw InputError(
          fmt::format("{}: saving would replace this buffer's input, {}; choose "
                      "another folder",
                      buffer.origin, path.string()));
    }
  }
}

}  // namespace

std::string write_list(Format format, ByteSpan bytes, std::size_t indent) {
  constexpr std::uint64_t kValuesPerLine = 16;
  const std::uint64_t values = bytes.size() / size_of(format);
  const std::string line_break = "\n" + std::string(indent, ' ');
  std::string text = "[";
  for (std::uint64_t i = 0; i < values; ++i) {
    if (i > 0) text += ',';
    text += values > kValuesPerLine && i % kValuesPerLine == 0 ? line_break : " ";
    text +=
        write_value(format, oracle::read_element(component_of(format), bytes, i * size_of(format)));
  }
  return text + " ]";
}

std::string file_stem(std::string_view name) {
  std::string stem(name.empty() ? "_" : name);
  std::replace_if(
      stem.begin(), stem.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; },
      '_');
  return stem;
}

ByteSpan Outputs::placed(job::BufferId first, std::uint32_t array_index) const {
  return buffers_[index_of(first) + array_index].bytes;
}

ByteSpan Outputs::bytes(BufferIndex index, std::uint32_t array_index, Bytes& scratch) const {
  if (const auto first = placements_[index_of(index)].first) return placed(*first, array_index);
  scratch = initial_bytes(pipeline_.buffer(index), array_index);
  return scratch;
}

std::string Outputs::print(std::uint64_t values_per_list) const {
  std::string text;
  for (std::size_t i = 0; i < placements_.size(); ++i) {
    const Placement& placement = placements_[i];
    if (!placement.written) continue;
    const Buffer& buffer = pipeline_.buffers[i];
    const bool array = buffer.array_size > 1;
    text += fmt::format("  - Name: {}\n    Format: {}\n", yaml::quote(buffer.name),
                        name(buffer.format));
    if (array) text += fmt::format("    ArraySize: {}\n", buffer.array_size);
    if (placement.first_counter) {
      std::string counts;
      for (std::uint32_t j = 0; j < buffer.array_size; ++j) {
        counts +=
            fmt::format("{}{}", j == 0 ? "" : ", ",
                        read_unaligned<std::uint32_t>(placed(*placement.first_counter, j).data()));
      }
      text += array ? "    Counters: [ " + counts + " ]\n" : "    Counter: " + counts + "\n";
    }
    text += "    Data:";
    for (std::uint32_t j = 0; j < buffer.array_size; ++j) {
      text += array ? "\n      - " : " ";
      text += write_shortened_list(buffer.format, placed(*placement.first, j), values_per_list,
                                   array ? 8 : 6);
    }
    text += '\n';
  }
  return text.empty() ? "Buffers: []\n" : "Buffers:\n" + text;
}

std::vector<std::filesystem::path> Outputs::save(const std::filesystem::path& folder,
                                                 SaveAs form) const {
  std::map<std::filesystem::path, std::size_t> files;
  for (std::size_t i = 0; i < placements_.size(); ++i) {
    if (!placements_[i].written) continue;
    const Buffer& buffer = pipeline_.buffers[i];
    const auto path = folder / (file_stem(buffer.name) + (form == SaveAs::Npy ? ".npy" : ".bin"));
    refuse_to_replace_input(pipeline_, path);
    if (!files.emplace(path, i).second) {
      throw InputError(fmt::format("{}: two buffers would be saved as {}; rename one",
                                   buffer.origin, path.string()));
    }
  }
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder, reported_by_the_write);

  std::vector<std::filesystem::path> saved;
  for (const auto& [path, index] : files) {
    const Buffer& buffer = pipeline_.buffers[index];
    const job::BufferId first = *placements_[index].first;
    std::uint64_t size = placed(first, 0).size();
    std::string content;
    if (form == SaveAs::Npy) {
      std::vector<std::uint64_t> shape{divide_up<std::uint64_t>(size, size_of(buffer.format))};
      size = shape[0] * size_of(buffer.format);
      if (buffer.array_size > 1) shape.insert(shape.begin(), buffer.array_size);
      content = write_npy_header(component_of(buffer.format), shape);
    }
    for (std::uint32_t j = 0; j < buffer.array_size; ++j) {
      const ByteSpan data = placed(first, j);
      content.append(data.begin(), data.end()).append(size - data.size(), '\0');
    }
    write_text_file(path, content);
    saved.push_back(path);
  }
  return saved;
}

}  // namespace tilecheck::pipeline
