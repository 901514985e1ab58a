#include "pipeline/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <list>
#include <string_view>

#include "oracle/encoding.h"
#include "pipeline/npy.h"
#include "pipeline/write.h"
#include "pipeline/yaml.h"
#include "support/ids.h"
#include "support/printable.h"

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

// The buffer's own name, except for what some file system refuses, or would hide the file.
std::filesystem::path saved_as(const Buffer& buffer, const std::filesystem::path& folder,
                               SaveAs form) {
  std::string stem = one_line(buffer.name) == buffer.name ? buffer.name : file_stem(buffer.name);
  constexpr std::string_view kRefused = "/\\:*?\"<>|\t";
  std::ranges::replace_if(stem, [&](char c) { return kRefused.find(c) != kRefused.npos; }, '_');
  if (stem.empty() || stem.front() == '.') stem.replace(0, 1, "_");
  return folder / (stem + (form == SaveAs::Npy ? ".npy" : ".bin"));
}

}  // namespace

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
    text += fmt::format("  - Name: {}\n    Format: {}\n", quote(buffer.name), name(buffer.format));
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
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder, reported_by_the_write);
  std::vector<std::filesystem::path> saved;
  std::list<OutputFile> files;
  for (std::size_t i = 0; i < placements_.size(); ++i) {
    if (!placements_[i].written) continue;
    const Buffer& buffer = pipeline_.buffers[i];
    const job::BufferId first = *placements_[i].first;
    OutputFile& file = files.emplace_back(saved.emplace_back(saved_as(buffer, folder, form)));
    std::uint64_t size = placed(first, 0).size();
    if (form == SaveAs::Npy) {
      std::vector<std::uint64_t> shape{divide_up<std::uint64_t>(size, size_of(buffer.format))};
      size = shape[0] * size_of(buffer.format);
      if (buffer.array_size > 1) shape.insert(shape.begin(), buffer.array_size);
      file.write(write_npy_header(component_of(buffer.format), shape));
    }
    for (std::uint32_t j = 0; j < buffer.array_size; ++j) {
      file.write(placed(first, j));
      file.write(std::string(size - placed(first, j).size(), '\0'));
    }
    file.close();
  }
  for (OutputFile& file : files) file.commit();
  return saved;
}

void guard_saving(FileGuard& guard, const Pipeline& pipeline,
                  const std::vector<Placement>& placements, const std::filesystem::path& folder,
                  SaveAs form) {
  for (const Buffer& buffer : pipeline.buffers) {
    if (const auto* data = std::get_if<DataFile>(&buffer.source)) {
      guard.reads(data->path, "the data of " + yaml::excerpt(buffer.name));
    }
  }
  for (std::size_t i = 0; i < placements.size(); ++i) {
    if (!placements[i].written) continue;
    const Buffer& buffer = pipeline.buffers[i];
    guard.writes(saved_as(buffer, folder, form), "saving " + yaml::excerpt(buffer.name));
  }
}

}  // namespace tilecheck::pipeline
