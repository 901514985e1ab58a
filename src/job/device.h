#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "caps/applicability.h"
#include "caps/capabilities.h"
#include "job/job.h"
#include "worker/stage.h"

namespace tilecheck::job {

struct DeviceInfo {
  std::string name;  // As --device takes it.
  std::string description;
  std::string driver;
  // Whatever else identifies a run: the compiler and its dialect, the libraries that were loaded.
  std::map<std::string, std::string> details;
};

struct Execution {
  std::vector<Buffer> buffers;  // All of the job's, in its order.
  // The operations that the back end built out of others.
  std::vector<std::string> emulated;
  // What a user should know, such as which group-shared rules decided a result.
  std::vector<std::string> notes;
  std::chrono::nanoseconds dispatch_time{};  // Without compilation and transfers.
};

// A shader as a device hands it to its driver.
struct DriverShader {
  std::string language;  // "GLSL"
  std::string text;
  Bytes binary;
};

// A part of a device that may be to blame for a wrong result.
struct Suspect {
  std::optional<Stage> stage;  // None if the job was only repeated.
  std::string clause;          // How the job was run again: "without DXC".
  Execution without;           // The part is to blame only if this is right.
};

// The device's API, its compiler's dialect or its capabilities rule the job out. A case skips.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The device or its compiler went wrong on a job that it should run. A case fails.
class DeviceFailure : public std::runtime_error {
 public:
  DeviceFailure(Stage stage, const std::string& what) : std::runtime_error(what), stage_(stage) {}

  Stage stage() const { return stage_; }

 private:
  Stage stage_;
};

// The device cannot be used again. A case is recorded as a crash, and a new worker goes on.
class DeviceLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The wave size that the dispatch asks for, or else as caps::choose_wave_size, and whether these
// capabilities allow the shader at that size.
caps::WaveSizeChoice choose_wave_size(const Dispatch& dispatch,
                                      const caps::Capabilities& capabilities,
                                      std::uint32_t favourite);

class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceInfo info() const = 0;
  virtual const caps::Capabilities& capabilities() const = 0;
  // Throws Declined, DeviceFailure or DeviceLost; InputError if the job itself is unsound.
  virtual Execution run(Job job) = 0;
  // Does all that `run` does before the first dispatch, and throws as it would.
  virtual void compile(const Job&) { throw Declined("the device has no compiler of its own"); }
  // For a job whose result was wrong. The device may run it again in other ways.
  virtual std::vector<Suspect> suspects(const Job&) { return {}; }
  // None if the device writes no shader of its own. Throws Declined or DeviceFailure.
  virtual std::optional<DriverShader> driver_shader(const Dispatch&) const { return {}; }
};

}  // namespace tilecheck::job
