#include "compile/shader_cache.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/error.h"
#include "support/files.h"
#include "support/random.h"

namespace tilecheck::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxEntryBytes = std::uint64_t{64} << 20;

std::optional<fs::path> entry_path(std::string_view key) {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", ""}, {"LOCALAPPDATA", ""}, {"HOME", ".cache"}}) {
    const char* folder = std::getenv(variable);
    if (folder == nullptr || *folder == '\0') continue;
    return fs::path(folder) / below / "tilecheck" / "shaders-1" /
           fmt::format("{:016x}", stable_hash(key));
  }
  return std::nullopt;
}

std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// An entry holds its whole key, so two keys with one hash cannot be confused, and a checksum.
std::string entry(std::string_view key, std::string_view compiled) {
  return fmt::format("{}\n{:016x}\n{}", key, stable_hash(compiled), compiled);
}

}  // namespace

std::optional<Bytes> find_cached(std::string_view key) {
  const auto path = entry_path(key);
  if (!path) return std::nullopt;
  try {
    const Bytes stored = read_file(*path, kMaxEntryBytes);
    const std::size_t header = std::min(entry(key, {}).size(), stored.size());
    const ByteSpan compiled = ByteSpan(stored).subspan(header);
    if (as_text(stored) != entry(key, as_text(compiled))) return std::nullopt;
    return Bytes(compiled.begin(), compiled.end());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void add_to_cache(std::string_view key, ByteSpan compiled) {
  const auto path = entry_path(key);
  if (!path) return;
  std::error_code ignored;
  fs::create_directories(path->parent_path(), ignored);
  try {
    write_text_file(*path, entry(key, as_text(compiled)));
  } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): a cache only saves time.
  }
}

}  // namespace tilecheck::compile
