#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <filesystem>
#include <map>
#include <system_error>

#include "support/child.h"
#include "support/error.h"
#include "support/process.h"

namespace tilecheck {
namespace {

constexpr DWORD kChunkBytes = 65536;
// More than a pipe holds, so one round empties it, yet an endless writer cannot hold us.
constexpr int kChunksPerRound = 32;

struct Closer {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Closer>;

[[noreturn]] void throw_last_error() {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

Handle checked(HANDLE handle) {
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) throw_last_error();
  return Handle(handle);
}

// Our end of a pipe, with a read always under way. Only named pipes can be waited for.
class Stream {
 public:
  ~Stream() { close(); }

  // Gives the child's end.
  Handle open() {
    static std::atomic<unsigned> count;
    const std::string name =
        fmt::format(R"(\\.\pipe\tilecheck-{}-{})", GetCurrentProcessId(), count++);
    event_ = checked(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    pipe_ = checked(CreateNamedPipeA(
        name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, kChunkBytes, kChunkBytes, 0, nullptr));
    SECURITY_ATTRIBUTES inherited{.nLength = sizeof inherited, .bInheritHandle = TRUE};
    Handle theirs = checked(CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                                        OPEN_EXISTING, 0, nullptr));
    start_read();
    return theirs;
  }

  HANDLE event() const { return pipe_ ? event_.get() : nullptr; }

  void drain(std::string& bytes) {
    for (int round = 0; round < kChunksPerRound && pipe_; ++round) {
      DWORD size = 0;
      if (!GetOverlappedResult(pipe_.get(), &read_, &size, FALSE)) {
        if (GetLastError() != ERROR_IO_INCOMPLETE) pipe_.reset();
        return;
      }
      bytes.append(chunk_.data(), size);
      start_read();
    }
  }

  void send(std::string_view bytes) {
    if (!pipe_) return;
    const Handle done = checked(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    OVERLAPPED write{};
    write.hEvent = done.get();
    DWORD size = 0;
    if (WriteFile(pipe_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, &write) ||
        GetLastError() == ERROR_IO_PENDING) {
      GetOverlappedResult(pipe_.get(), &write, &size, TRUE);
    }
  }

  void close() {
    if (!pipe_) return;
    DWORD size = 0;
    CancelIoEx(pipe_.get(), &read_);
    GetOverlappedResult(pipe_.get(), &read_, &size, TRUE);  // It may still write to the chunk.
    pipe_.reset();
  }

 private:
  void start_read() {
    read_ = {};
    read_.hEvent = event_.get();
    if (!ReadFile(pipe_.get(), chunk_.data(), kChunkBytes, nullptr, &read_) &&
        GetLastError() != ERROR_IO_PENDING) {
      pipe_.reset();
    }
  }

  Handle event_;
  Handle pipe_;
  OVERLAPPED read_{};
  std::array<char, kChunkBytes> chunk_{};
};

// The inverse of CommandLineToArgvW: backslashes are doubled only before a quote.
std::wstring command_line(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\');
    line += '"';
  }
  return std::filesystem::path(line).wstring();
}

// The child inherits these handles alone, and not those that another thread is handing out.
PROCESS_INFORMATION start_suspended(const std::vector<std::string>& command,
                                    std::array<HANDLE, 3> streams) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> storage(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) throw_last_error();
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> list(
      startup.lpAttributeList, DeleteProcThreadAttributeList);

  PROCESS_INFORMATION process{};
  if (!UpdateProcThreadAttribute(list.get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                 static_cast<void*>(streams.data()), sizeof streams, nullptr,
                                 nullptr) ||
      !CreateProcessW(nullptr, command_line(command).data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT,
                      nullptr, nullptr, &startup.StartupInfo, &process)) {
    throw_last_error();
  }
  return process;
}

}  // namespace

struct Child::State {
  Stream channel;
  Stream out;
  Stream err;
  Handle process;
  Handle job;  // Closing it kills the child, and the system closes it when we die.
  std::optional<ProcessEnd> end;
};

Child::Child(const std::vector<std::string>& command) try : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.job = checked(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // The second flag keeps a crash from waiting in a dialogue box.
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!SetInformationJobObject(state.job.get(), JobObjectExtendedLimitInformation, &limits,
                               sizeof limits)) {
    throw_last_error();
  }

  const Handle channel = state.channel.open();
  const Handle out = state.out.open();
  const Handle err = state.err.open();
  const PROCESS_INFORMATION started =
      start_suspended(command, {channel.get(), out.get(), err.get()});
  const Handle thread(started.hThread);
  state.process.reset(started.hProcess);
  if (!AssignProcessToJobObject(state.job.get(), started.hProcess)) {
    const DWORD error = GetLastError();
    TerminateProcess(started.hProcess, 1);
    throw std::system_error(static_cast<int>(error), std::system_category());
  }
  ResumeThread(thread.get());
} catch (const std::system_error& error) {
  throw Unavailable(fmt::format("cannot start {}: {}", command.front(), error.what()));
}

Child::~Child() = default;

std::optional<ProcessEnd> Child::read(ChildOutput& output) {
  State& state = *state_;
  if (state.end) return state.end;
  std::vector<HANDLE> waiting = {state.process.get()};
  for (const Stream* stream : {&state.channel, &state.out, &state.err}) {
    if (stream->event() != nullptr) waiting.push_back(stream->event());
  }
  if (WaitForMultipleObjects(static_cast<DWORD>(waiting.size()), waiting.data(), FALSE,
                             static_cast<DWORD>(kPatience.count())) == WAIT_OBJECT_0) {
    DWORD code = 0;
    GetExitCodeProcess(state.process.get(), &code);
    const bool exception = (code & 0x80000000) != 0;
    state.end = {exception ? ProcessEnd::Kind::Killed : ProcessEnd::Kind::Exited,
                 static_cast<int>(code)};
  }
  // The channel comes first, so that what was printed before a message arrives with it.
  state.channel.drain(output.channel);
  state.out.drain(output.out);
  state.err.drain(output.err);
  return state.end;
}

void Child::send(std::string_view bytes) {
  state_->channel.send(bytes);
}

void Child::close_channel() {
  state_->channel.close();
}

ParentChannel::ParentChannel() {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE), GetCurrentProcess(), &copy,
                  0, FALSE, DUPLICATE_SAME_ACCESS);
  handle_ = reinterpret_cast<std::intptr_t>(copy);
  const int nothing = _open("NUL", _O_RDONLY);
  _dup2(nothing, _fileno(stdin));
  _close(nothing);
}

bool ParentChannel::read(std::string& bytes) const {
  std::array<char, kChunkBytes> chunk;
  DWORD size = 0;
  if (!ReadFile(std::bit_cast<HANDLE>(handle_), chunk.data(), kChunkBytes, &size, nullptr)) {
    return false;
  }
  bytes.append(chunk.data(), size);
  return size > 0;
}

void ParentChannel::send(std::string_view bytes) const {
  DWORD size = 0;
  WriteFile(std::bit_cast<HANDLE>(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &size,
            nullptr);
}

std::string describe(const ProcessEnd& end) {
  if (end.kind == ProcessEnd::Kind::TimedOut) return "a time-out";
  if (end.kind == ProcessEnd::Kind::Exited) return fmt::format("exit code {}", end.code);
  static const std::map<DWORD, std::string_view> kNames = {
      {EXCEPTION_ACCESS_VIOLATION, "access violation"},
      {EXCEPTION_BREAKPOINT, "breakpoint"},
      {EXCEPTION_ILLEGAL_INSTRUCTION, "illegal instruction"},
      {EXCEPTION_INT_DIVIDE_BY_ZERO, "division by zero"},
      {EXCEPTION_STACK_OVERFLOW, "stack overflow"},
      {STATUS_STACK_BUFFER_OVERRUN, "fail fast"}};
  const auto code = static_cast<DWORD>(end.code);
  const auto name = kNames.find(code);
  if (name == kNames.end()) return fmt::format("exception {:#010x}", code);
  return fmt::format("exception {:#010x} ({})", code, name->second);
}

std::string own_executable() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return std::filesystem::path(path).string();
}

}  // namespace tilecheck
