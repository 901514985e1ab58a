#pragma once

#include <cstdint>
#include <optional>

namespace tilecheck::cli {

// While this lives, the process can grow by only so many bytes. It has effect on Linux alone.
class MemoryLimit {
 public:
  explicit MemoryLimit(std::uint64_t more_bytes);
  ~MemoryLimit();
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;

 private:
  std::optional<std::uint64_t> before_;
};

}  // namespace tilecheck::cli
