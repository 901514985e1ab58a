#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

#include "worker/message.h"

// A worker is a second copy of the program, which does what may crash or hang. It is sent requests,
// one at a time, and answers each. Both ends are the same executable, so these messages are no
// format and may change freely.
namespace tilecheck::worker {

// The first field of all that a worker sends.
enum class Reply : std::uint8_t {
  // Any number of these two come first.
  Stage,    // Then an Activity's stage and clause.
  Interim,  // Then the answer so far.
  // One of these ends the request.
  Done,  // Then the answer. The rest are followed by a cause.
  BadInput,
  Unavailable,
  Lost,
  Failed,
};

// A handler throws this if its process cannot be used again.
class Lost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Takes the answer so far, which then outlives a crash.
using Interim = std::function<void(Message)>;
// The worker's side of a command.
using Handler = std::function<Message(Message request, const Interim& interim)>;

// The handler's answer or exception, as the reply that ends the request.
Message reply_to(Message request, const Handler& handler, const Interim& interim);

// Answers the parent until it closes the channel.
void serve(const Handler& handler);

}  // namespace tilecheck::worker
