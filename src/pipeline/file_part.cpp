#include "pipeline/file_part.h"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <new>
#include <system_error>

#include "support/error.h"
#include "support/shortage.h"

namespace tilecheck::pipeline {
namespace {

std::size_t read_some(std::ifstream& file, std::span<std::uint8_t> into) {
  file.read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()));
  return static_cast<std::size_t>(file.gcount());
}

[[noreturn]] void refuse_as_short() {
  throw InputError("it is cut short");
}

}  // namespace

class PartReader::Inflater {
 public:
  Inflater() {
    // A negative size of the window asks for deflated data without a header.
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  void read(std::ifstream& file, std::span<std::uint8_t> into) {
    stream_.next_out = into.data();
    stream_.avail_out = static_cast<uInt>(into.size());
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        stream_.next_in = input_.data();
        stream_.avail_in = static_cast<uInt>(read_some(file, input_));
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && (status != Z_STREAM_END || stream_.avail_out > 0)) {
        throw InputError("its compressed data is damaged");
      }
    }
  }

 private:
  z_stream stream_{};
  std::array<std::uint8_t, 65536> input_{};
};

PartReader::PartReader(const FilePart& part)
    : inflater_(part.deflated ? std::make_unique<Inflater>() : nullptr),
      left_(part.size),
      checksum_(part.checksum) {
  file_.open(part.path, std::ios::binary);
  if (!file_) {
    const std::error_code cause(errno, std::generic_category());
    if (is_shortage(cause)) throw std::system_error(cause, "cannot read " + part.path.string());
    throw InputError(cause.message());
  }
  file_.seekg(static_cast<std::streamoff>(part.offset));
}

PartReader::~PartReader() = default;

void PartReader::read(std::span<std::uint8_t> into) {
  if (into.empty()) return;
  if (into.size() > left_) refuse_as_short();
  if (inflater_) {
    inflater_->read(file_, into);
  } else if (read_some(file_, into) != into.size()) {
    refuse_as_short();
  }
  left_ -= into.size();
  if (!checksum_) return;
  checksum_so_far_ =
      static_cast<std::uint32_t>(crc32_z(checksum_so_far_, into.data(), into.size()));
  if (left_ == 0 && checksum_so_far_ != *checksum_) {
    throw InputError("it is damaged: its checksum is wrong");
  }
}

std::string PartReader::read_text(std::size_t size) {
  if (size > left_) refuse_as_short();
  std::string text(size, '\0');
  read({reinterpret_cast<std::uint8_t*>(text.data()), size});
  return text;
}

}  // namespace tilecheck::pipeline
