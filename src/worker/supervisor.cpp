#include "worker/supervisor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "support/printable.h"
#include "worker/fields.h"

namespace tilecheck::worker {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kOutputKept = 4096;
constexpr auto kTimeToLeave = 2s;
constexpr auto kLeastTimeToRead = 20s;
constexpr auto kLeastTimeOnHost = 600s;

bool is_on_device(Stage stage) {
  using enum Stage;
  return stage != None && stage != Input && stage != Host && stage != Open && stage != Dxc;
}

Seconds limit_at(Stage stage, Patience patience) {
  if (!patience.for_each_stage || is_on_device(stage)) return patience.limit;
  return std::max<Seconds>(patience.limit,
                           stage == Stage::Input ? kLeastTimeToRead : kLeastTimeOnHost);
}

Reply kind_of(const Message& message) {
  return unpack<Reply>({message.front()});
}

Message without_kind(Message message) {
  message.erase(message.begin());
  return message;
}

}  // namespace

NoAnswer::NoAnswer(Account account)
    : Unavailable(account.output.empty()
                      ? account.cause
                      : account.cause + "; its last output was:\n" + account.output),
      account_(std::make_shared<const Account>(std::move(account))) {}

Blame blame(const NoAnswer::Account& account) {
  const Stage stage = account.activity.stage;
  const std::string& cause = account.cause;
  if (account.was_killed)
    return {Culprit::Machine, cause + "; the machine is probably out of memory"};
  if (account.mishap == Mishap::Error) return {Culprit::Machine, cause};
  if (stage == Stage::Input) return {Culprit::Input, cause + "; the file is probably corrupt"};
  return {is_on_device(stage) ? Culprit::Device : Culprit::Machine,
          account.mishap == Mishap::Timeout ? cause + "; --timeout sets the limit" : cause};
}

Supervisor::Supervisor(Launch launch) : launch_(std::move(launch)) {}

// An idle worker is left to close its device properly.
Supervisor::~Supervisor() {
  if (!child_) return;
  child_->close_channel();
  const Clock::time_point deadline = Clock::now() + kTimeToLeave;
  while (!child_->read(received_) && Clock::now() < deadline) received_ = {};
}

void Supervisor::start() {
  if (launch_.in_process) {
    handler_ = launch_.in_process();
    return;
  }
  std::vector<std::string> command = launch_.arguments;
  command.insert(command.begin(), own_executable());
  child_ = std::make_unique<Child>(command);
}

void Supervisor::discard() {
  handler_ = nullptr;
  child_.reset();
  received_ = {};
}

void Supervisor::give_up(Mishap mishap, const std::string& cause, bool was_killed) {
  take_output(/*to_the_end=*/true);
  discard();
  const std::string clause = one_line(activity_.clause);
  throw NoAnswer({mishap, activity_, clause.empty() ? cause : cause + " while " + clause, output_,
                  was_killed});
}

void Supervisor::take_output(bool to_the_end) {
  const Printing printing = launch_.printing;
  for (std::string* text : {&received_.out, &received_.err}) {
    // Whole lines where there is a choice, so that no character is cut in two.
    const std::size_t size = to_the_end || text->size() > kOutputKept * kOutputKept
                                 ? text->size()
                                 : text->rfind('\n') + 1;
    if (size == 0) continue;
    const std::string_view lines = std::string_view(*text).substr(0, size);
    if (printing != Printing::Keep) {
      std::FILE* const stream =
          printing == Printing::PassOn && text == &received_.out ? stdout : stderr;
      fmt::print(stream, "{}", printable(lines));
      std::fflush(stream);
    }
    if (printing == Printing::Keep || printing == Printing::KeepAndLog) output_ += lines;
    text->erase(0, size);
  }
  if (output_.size() > kOutputKept) output_.erase(0, output_.size() - kOutputKept);
}

std::optional<Message> Supervisor::take_reply(const Interim& interim) try {
  std::string_view bytes = received_.channel;
  std::optional<Message> message;
  while ((message = take_message(bytes))) {
    const Reply kind = kind_of(*message);
    if (kind == Reply::Stage) {
      Unpacker fields(without_kind(std::move(*message)));
      activity_ = {fields.take<Stage>(), fields.take<std::string>()};
      stage_begun_ = Clock::now();
      if (activity_.stage > Stage::Compiled) throw InputError("there is no such stage");
    } else if (kind == Reply::Interim) {
      interim(without_kind(std::move(*message)));
    } else {
      if (kind != Reply::Done && message->size() != 2) throw InputError("it has no cause");
      break;
    }
  }
  if (bytes.size() != received_.channel.size()) std::string(bytes).swap(received_.channel);
  return message;
} catch (const InputError&) {
  activity_ = {};
  give_up(Mishap::Garbled, "the worker's reply was garbled");
}

Message Supervisor::receive(Patience patience, const Interim& interim) {
  const Clock::time_point begun = stage_begun_ = Clock::now();
  for (;;) {
    const std::optional<ProcessEnd> end = child_->read(received_);
    std::optional<Message> reply = take_reply(interim);
    const Clock::time_point now = Clock::now();
    const Seconds waited = now - (patience.for_each_stage ? stage_begun_ : begun);
    take_output(reply.has_value());
    stage_begun_ += Clock::now() - now;  // A pager is not the worker's fault.
    if (reply) return std::move(*reply);
    // This comes first: a signal that stops the run may have reached the worker as well.
    if (launch_.should_stop && launch_.should_stop()) {
      discard();
      throw Stopped();
    }
    if (end) {
      give_up(Mishap::Crash, "the worker ended with " + describe(*end), end->was_killed_outright());
    }
    if (const Seconds limit = limit_at(activity_.stage, patience); waited > limit) {
      give_up(Mishap::Timeout, fmt::format("timed out after {} s", limit.count()));
    }
  }
}

Message Supervisor::call(Message request, Patience patience, const Interim& interim) {
  output_.clear();
  activity_ = {};
  if (!is_running()) start();
  const Interim hear = [&](Message so_far) {
    if (interim) interim(std::move(so_far));
  };
  Message reply;
  if (child_) {
    write_message(std::exchange(request, {}), [&](std::string_view bytes) { child_->send(bytes); });
    reply = receive(patience, hear);
  } else {
    reply = reply_to(std::move(request), handler_, hear);
  }
  const Reply kind = kind_of(reply);
  if (kind == Reply::Done) return without_kind(std::move(reply));
  const std::string& cause = reply.back();
  if (kind == Reply::BadInput) throw InputError(cause);
  if (kind == Reply::Unavailable) throw Unavailable(cause);
  give_up(kind == Reply::Lost ? Mishap::Lost : Mishap::Error, cause);
}

}  // namespace tilecheck::worker
