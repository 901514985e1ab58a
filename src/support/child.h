#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"

// A child process and a two-way channel to it. The channel is the child's standard input, so
// nothing that the child or its libraries print can get into it.
namespace tilecheck {

// What a child has written, by stream.
struct ChildOutput {
  std::string out;
  std::string err;
  std::string channel;
};

// The child is killed when this object goes, or when this process does, for whatever reason. Linux
// ties it to the thread that made it, which must therefore outlive it. Ctrl-C does not reach it.
class Child {
 public:
  // Throws Unavailable if the program cannot be started.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Waits a moment, at most kPatience, for the child to write or to end, and appends what it wrote.
  // Once this gives the child's end, all of its output has been read.
  std::optional<ProcessEnd> read(ChildOutput& output);
  static constexpr std::chrono::milliseconds kPatience{50};

  // Sending to a child that has ended does nothing; `read` tells of the end.
  void send(std::string_view bytes);
  // The child reads the end of its input.
  void close_channel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The child's end of the channel. It takes standard input over, and leaves an empty one behind.
class ParentChannel {
 public:
  ParentChannel();

  // Waits for bytes and appends them. False once the parent has closed the channel.
  bool read(std::string& bytes) const;
  void send(std::string_view bytes) const;

 private:
  std::intptr_t handle_ = 0;
};

}  // namespace tilecheck
