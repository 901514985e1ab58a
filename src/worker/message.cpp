#include "worker/message.h"

#include <utility>

#include "support/error.h"

namespace tilecheck::worker {
namespace {

using Length = std::uint64_t;

void append_length(std::string& bytes, Length length) {
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
}

std::optional<std::string_view> take_field(std::string_view& bytes) {
  if (bytes.size() < sizeof(Length)) return std::nullopt;
  const auto length = read_unaligned<Length>(reinterpret_cast<const std::uint8_t*>(bytes.data()));
  if (bytes.size() - sizeof length < length) return std::nullopt;
  const std::string_view field = bytes.substr(sizeof length, length);
  bytes.remove_prefix(sizeof length + length);
  return field;
}

}  // namespace

std::string encode(const Message& message) {
  std::string bytes;
  write_message(message, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void write_message(const Message& message, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t kLargeField = 65536;
  Length whole = 0;
  for (const std::string& field : message) whole += sizeof(Length) + field.size();
  std::string pending;
  append_length(pending, whole);
  for (const std::string& field : message) {
    append_length(pending, field.size());
    if (field.size() < kLargeField) {
      pending += field;
    } else {
      write(std::exchange(pending, {}));
      write(field);
    }
  }
  write(pending);
}

std::optional<Message> take_message(std::string_view& bytes) {
  std::optional<std::string_view> body = take_field(bytes);
  if (!body) return std::nullopt;
  Message message;
  while (const auto field = take_field(*body)) message.emplace_back(*field);
  if (message.empty() || !body->empty()) throw InputError("a message is malformed");
  return message;
}

void append_buffers(Message& message, std::span<const Bytes> buffers) {
  for (const Bytes& buffer : buffers) {
    message.emplace_back(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  }
}

std::vector<Bytes> buffers_of(std::span<const std::string> fields) {
  std::vector<Bytes> buffers;
  buffers.reserve(fields.size());
  for (const std::string& field : fields) buffers.emplace_back(field.begin(), field.end());
  return buffers;
}

}  // namespace tilecheck::worker
