#pragma once

#include <stdexcept>

namespace tilecheck {

// Bad usage or bad input (exit code 2). The text names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Sound input that cannot run here (exit code 3): no such device, or an unsupported shader.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tilecheck
