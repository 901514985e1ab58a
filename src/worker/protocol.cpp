#include "worker/protocol.h"

#include <cstdio>
#include <utility>

#include "support/child.h"
#include "support/error.h"
#include "support/shortage.h"
#include "worker/fields.h"
#include "worker/stage.h"

namespace tilecheck::worker {
namespace {

Message headed(Reply reply, Message rest) {
  rest.insert(rest.begin(), pack(reply).front());
  return rest;
}

}  // namespace

Message reply_to(Message request, const Handler& handler, const Interim& interim) try {
  return headed(Reply::Done, handler(std::move(request), interim));
} catch (const InputError& error) {
  return headed(Reply::BadInput, {error.what()});
} catch (const Unavailable& error) {
  return headed(Reply::Unavailable, {error.what()});
} catch (const Lost& error) {
  return headed(Reply::Lost, {error.what()});
} catch (const std::exception& error) {
  return headed(is_shortage(error) ? Reply::Unavailable : Reply::Failed, {message_of(error)});
}

void serve(const Handler& handler) {
  const ParentChannel parent;
  // What a driver prints just before it crashes must not die in a buffer.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  const auto send = [parent](const Message& message) {
    write_message(message, [&](std::string_view bytes) { parent.send(bytes); });
  };
  listen_to_stages([send](const Activity& activity) {
    send(pack(Reply::Stage, activity.stage, activity.clause));
  });
  const Interim interim = [&](Message so_far) { send(headed(Reply::Interim, std::move(so_far))); };
  for (std::string received; parent.read(received);) {
    std::string_view rest = received;
    std::optional<Message> request = take_message(rest);
    if (!request) continue;
    received = std::string(rest);
    received.shrink_to_fit();
    send(reply_to(std::move(*request), handler, interim));
  }
}

}  // namespace tilecheck::worker
