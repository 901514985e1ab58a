#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tilecheck::pipeline {

// A whole file, or a member of an archive.
struct FilePart {
  std::filesystem::path path;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // Once it is inflated.
  bool deflated = false;
  std::optional<std::uint32_t> checksum;  // CRC-32.
};

// Reads a part from its start, and holds little of it. Throws InputError with the cause alone.
class PartReader {
 public:
  explicit PartReader(const FilePart& part);
  PartReader(const PartReader&) = delete;
  PartReader& operator=(const PartReader&) = delete;
  ~PartReader();

  // Reading the last byte verifies the checksum.
  void read(std::span<std::uint8_t> into);
  std::string read_text(std::size_t size);

 private:
  class Inflater;

  std::ifstream file_;
  std::unique_ptr<Inflater> inflater_;
  std::uint64_t left_;
  std::optional<std::uint32_t> checksum_;
  std::uint32_t checksum_so_far_ = 0;
};

}  // namespace tilecheck::pipeline
