#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "caps/capabilities.h"
#include "devices/cpu/linalg/operations.h"
#include "program/program.h"

namespace tilecheck::cpu {

// The operations of a device with planted bugs, which runs on one thread.
class Fault : public Operations {
 public:
  using Operations::Operations;

  // What the device answers in place of `truth`, which outlives the result. Null tells the truth.
  virtual std::unique_ptr<caps::Capabilities> misreport(const caps::Capabilities& /*truth*/) {
    return nullptr;
  }

  // What the device's compiler makes of the program. None leaves it as it is.
  virtual std::optional<program::Program> compile(const program::Program& /*program*/) {
    return std::nullopt;
  }

  // Called before each dispatch. It may throw job::DeviceFailure.
  virtual void create_pipeline(const program::Program& /*program*/, std::uint32_t /*wave_size*/) {}
};

// One name, or several with commas between them. Throws InputError for one that is unknown.
std::unique_ptr<Fault> make_fault(std::string_view names, const Choices& choices);

}  // namespace tilecheck::cpu
