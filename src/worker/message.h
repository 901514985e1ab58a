#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace tilecheck::worker {

// A list of byte strings: what workers are sent and send back, and a record of evidence.bin.
using Message = std::vector<std::string>;

// The length of the whole, then each field after its own length. Lengths have 64 bits.
std::string encode(const Message& message);
// The same in pieces, so that a large field is not copied.
void write_message(const Message& message, const std::function<void(std::string_view)>& write);

// Takes the first message off `bytes`, or nothing if not all of it is there yet. Throws InputError
// if the bytes are no message.
std::optional<Message> take_message(std::string_view& bytes);

void append_buffers(Message& message, std::span<const Bytes> buffers);
std::vector<Bytes> buffers_of(std::span<const std::string> fields);

}  // namespace tilecheck::worker
