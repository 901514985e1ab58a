#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "support/child.h"
#include "support/error.h"
#include "support/process.h"

namespace tilecheck {
namespace {

constexpr std::size_t kChunkBytes = 65536;
// More than a pipe or socket holds, so one round empties it, yet an endless writer cannot hold us.
constexpr int kChunksPerRound = 32;

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  bool open() const { return number_ >= 0; }
  void reset(int number = -1) {
    if (open()) close(number_);
    number_ = number;
  }

 private:
  int number_ = -1;
};

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// Appends one chunk. Gives its size: 0 at the end of the stream, negative on an error.
ssize_t read_chunk(int descriptor, std::string& bytes) {
  std::array<char, kChunkBytes> chunk;
  const ssize_t size = uninterrupted([&] { return read(descriptor, chunk.data(), chunk.size()); });
  if (size > 0) bytes.append(chunk.data(), size);
  return size;
}

void drain(Descriptor& stream, std::string& bytes) {
  for (int round = 0; round < kChunksPerRound && stream.open(); ++round) {
    const ssize_t size = read_chunk(stream.get(), bytes);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) stream.reset();
  }
}

void send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno == EAGAIN) {
      pollfd room{.fd = socket, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

// Runs between fork and exec, where another thread may hold any lock: system calls only.
[[noreturn]] void become(char* const* arguments, pid_t parent,
                         const std::array<Descriptor, 3>& streams, int failure) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);  // It died before the line above.
  setpgid(0, 0);
  for (int stream = 0; stream < 3; ++stream) {
    dup2(streams[stream].get(), stream);
    fcntl(stream, F_SETFD, 0);  // dup2 leaves the flag alone if the two numbers are equal.
  }
  execvp(arguments[0], arguments);
  const int error = errno;
  _exit(write(failure, &error, sizeof error) < 0 ? 126 : 127);
}

}  // namespace

struct Child::State {
  pid_t id = 0;
  Descriptor channel;
  Descriptor out;
  Descriptor err;
  std::optional<ProcessEnd> end;

  bool has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid == id;
  }

  // Until the child is reaped its id cannot be reused, so the group that is killed is its own.
  void kill_and_reap() {
    kill(-id, SIGKILL);
    kill(id, SIGKILL);
    // A process that is stuck inside a kernel driver may never die, and must not hold us too.
    constexpr int kMillisecondsToDie = 5000;
    for (int waited = 0; waited < kMillisecondsToDie && !has_ended(); ++waited) poll(nullptr, 0, 1);
    int status = 0;
    waitpid(id, &status, WNOHANG);
    end = WIFSIGNALED(status) ? ProcessEnd{ProcessEnd::Kind::Killed, WTERMSIG(status)}
                              : ProcessEnd{ProcessEnd::Kind::Exited, WEXITSTATUS(status)};
  }
};

Child::Child(const std::vector<std::string>& command) : state_(std::make_unique<State>()) {
  const auto refuse = [&](int error) {
    return Unavailable(fmt::format("cannot start {}: {}", command.front(),
                                   std::generic_category().message(error)));
  };
  std::array<int, 2> ends{};
  const auto adopt = [&](int result, Descriptor& ours, Descriptor& theirs) {
    if (result < 0) throw refuse(errno);
    ours.reset(ends[0]);
    theirs.reset(ends[1]);
  };
  std::array<Descriptor, 3> streams;
  Descriptor failure;
  Descriptor failure_report;
  adopt(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), state_->channel,
        streams[0]);
  adopt(pipe2(ends.data(), O_CLOEXEC), state_->out, streams[1]);
  adopt(pipe2(ends.data(), O_CLOEXEC), state_->err, streams[2]);
  adopt(pipe2(ends.data(), O_CLOEXEC), failure, failure_report);
  for (const Descriptor* ours : {&state_->channel, &state_->out, &state_->err}) {
    fcntl(ours->get(), F_SETFL, O_NONBLOCK);
  }

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  // If whoever started us ignored this signal, children would vanish without an exit status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  state_->id = fork();
  if (state_->id < 0) throw refuse(errno);
  if (state_->id == 0) become(arguments.data(), parent, streams, failure_report.get());

  failure_report.reset();
  int error = 0;
  if (uninterrupted([&] { return ::read(failure.get(), &error, sizeof error); }) > 0) {
    state_->kill_and_reap();
    throw refuse(error);
  }
}

Child::~Child() {
  if (!state_->end) state_->kill_and_reap();
}

std::optional<ProcessEnd> Child::read(ChildOutput& output) {
  State& state = *state_;
  if (state.end) return state.end;
  std::array<pollfd, 3> waiting = {{{.fd = state.channel.get(), .events = POLLIN},
                                    {.fd = state.out.get(), .events = POLLIN},
                                    {.fd = state.err.get(), .events = POLLIN}}};
  // A child that has closed everything is about to end.
  const bool silent = !state.channel.open() && !state.out.open() && !state.err.open();
  poll(waiting.data(), waiting.size(), silent ? 1 : static_cast<int>(kPatience.count()));
  if (state.has_ended()) state.kill_and_reap();
  // The channel comes first, so that what was printed before a message arrives with it.
  drain(state.channel, output.channel);
  drain(state.out, output.out);
  drain(state.err, output.err);
  return state.end;
}

void Child::send(std::string_view bytes) {
  if (state_->channel.open()) send_all(state_->channel.get(), bytes);
}

void Child::close_channel() {
  // Closing alone would not do while another thread's fork still holds a copy.
  if (state_->channel.open()) shutdown(state_->channel.get(), SHUT_RDWR);
  state_->channel.reset();
}

ParentChannel::ParentChannel() : handle_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)) {
  Descriptor nothing;
  nothing.reset(open("/dev/null", O_RDONLY | O_CLOEXEC));
  dup2(nothing.get(), STDIN_FILENO);
}

bool ParentChannel::read(std::string& bytes) const {
  return read_chunk(static_cast<int>(handle_), bytes) > 0;
}

void ParentChannel::send(std::string_view bytes) const {
  send_all(static_cast<int>(handle_), bytes);
}

std::string describe(const ProcessEnd& end) {
  if (end.kind == ProcessEnd::Kind::TimedOut) return "a time-out";
  if (end.kind == ProcessEnd::Kind::Exited) return fmt::format("exit code {}", end.code);
  static const std::map<int, std::string_view> kNames = {
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},  {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},  {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},  {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"},
      {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
  const auto name = kNames.find(end.code);
  if (name == kNames.end()) return fmt::format("signal {}", end.code);
  return fmt::format("signal {} ({})", end.code, name->second);
}

std::string own_executable() {
  return std::filesystem::read_symlink("/proc/self/exe").string();
}

}  // namespace tilecheck
