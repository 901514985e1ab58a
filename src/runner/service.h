#pragma once

#include <cstdint>

#include "cases/framework/run_case.h"
#include "devices/open.h"
#include "random/shrink/edit.h"
#include "worker/fields.h"
#include "worker/protocol.h"

namespace tilecheck::runner {
struct MeasuredProfile {
  std::string text;                // Of its file.
  std::vector<std::string> lines;  // What was found.
  bool fits = false;
};
}  // namespace tilecheck::runner

namespace tilecheck::worker {
TILECHECK_MEMBERS(runner::MeasuredProfile, text, lines, fits);
TILECHECK_MEMBERS(job::DeviceInfo, name, description, driver, details);
TILECHECK_MEMBERS(random::Remnant, state, obstacle, wave_size, statements, operations, types);
}  // namespace tilecheck::worker

// The worker's side of a run: all that touches a device.
namespace tilecheck::runner {

// A request is one of these, then its argument.
enum class Request : std::uint8_t {
  Drivers,     // Gives a DeviceInfo for each.
  Open,        // Gives the DeviceInfo. It comes before any of the rest.
  Advertised,  // Gives the configurations.
  TableText,
  TableJson,
  Profile,
  Measure,  // Takes the number of fresh results; gives a MeasuredProfile.
  Prepare,  // Takes the configurations.
  Show,     // Takes a case's name.
  Run,      // Takes that too, and perhaps edits; gives an outcome, then its buffers.
  Examine,  // Takes a name and edits; gives a Remnant.
};

worker::Handler make_service(const devices::DeviceOptions& device_options,
                             const cases::CaseOptions& case_options);

}  // namespace tilecheck::runner
