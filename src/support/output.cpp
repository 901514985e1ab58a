#include "support/output.h"

#include <fmt/core.h>

#include <cerrno>
#include <random>
#include <utility>

#include "support/error.h"
#include "support/platform_files.h"
#include "support/printable.h"

namespace tilecheck {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPendingBytes = 65536;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

// Unlike fs::canonical, this also follows a link to a file that is yet to be made. It stops at a
// descriptor's link, and gives up on a circle with a path that is still a link.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code missing;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, missing); ++links) {
    if (platform::descriptor_named(path)) break;
    path = path.parent_path() / fs::read_symlink(path, missing);
  }
  return path;
}

std::string shown(const fs::path& path) {
  return one_line(path.string());
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), target_(follow_links(path_)) {
  if (const auto descriptor = platform::descriptor_named(target_)) {
    std::fflush(stdout);  // What was printed comes first.
    stream_ = platform::open_descriptor(*descriptor);
  } else if (platform::is_stream(path_)) {
    stream_ = platform::open_existing(path_);
  } else {
    open_draft();
  }
  if (stream_ == nullptr) fail(last_error());
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::open_draft() {
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (status.type() == fs::file_type::none) fail(error);
  if (fs::is_directory(status)) fail(make_error_code(std::errc::is_a_directory));
  if (!target_.has_filename()) fail(make_error_code(std::errc::no_such_file_or_directory));
  // Not made from the file's own name, which may be as long as a name can be.
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format("tilecheck-{:08x}{:08x}.part", random(), random());
  stream_ = platform::create_like(draft_, target_);
}

void OutputFile::write(std::string_view text) {
  if (pending_.size() + text.size() > kPendingBytes) flush();
  if (text.size() > kPendingBytes) {
    send(text);
  } else {
    pending_ += text;
  }
}

void OutputFile::write(ByteSpan bytes) {
  write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void OutputFile::sync() {
  flush();
  if (!draft_.empty() && !platform::sync(stream_)) fail(last_error());
}

void OutputFile::close() {
  if (stream_ == nullptr) return;
  flush();
  pending_.shrink_to_fit();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail(last_error());
}

void OutputFile::commit() {
  close();
  if (draft_.empty()) return;
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail(error);
  draft_.clear();
}

void OutputFile::flush() {
  send(pending_);
  pending_.clear();
}

void OutputFile::send(std::string_view bytes) {
  if (!bytes.empty() && !platform::write_all(stream_, bytes)) fail(last_error());
}

void OutputFile::fail(std::error_code cause) const {
  throw Unavailable(fmt::format("cannot write {}: {}", shown(path_), cause.message()));
}

bool would_replace(const fs::path& path) {
  std::error_code missing;
  return !platform::descriptor_named(follow_links(path)) && !platform::is_stream(path) &&
         fs::is_regular_file(path, missing);
}

void FileGuard::reads(const fs::path& path, std::string_view role) {
  add({path, std::string(role), false});
}

void FileGuard::writes(const fs::path& path, std::string_view role) {
  add({path, std::string(role), true});
}

void FileGuard::add(const Use& use) {
  if (platform::is_stream(use.path)) return;
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(follow_links(use.path), error), error);
  if (error || full.empty()) return;  // Reading or writing it will say what is wrong.
  const auto [found, fresh] = by_identity_.emplace(platform::identity(full), use);
  const Use& other = found->second;
  if (fresh || (!use.writes && !other.writes)) return;
  if (use.writes && other.writes) {
    throw InputError(fmt::format("{} and {} would both be written to {}", one_line(other.role),
                                 one_line(use.role), shown(use.path)));
  }
  const Use& output = use.writes ? use : other;
  const Use& input = use.writes ? other : use;
  throw InputError(fmt::format("{} would replace {}, {}; choose another place",
                               one_line(output.role), one_line(input.role), shown(input.path)));
}

}  // namespace tilecheck
