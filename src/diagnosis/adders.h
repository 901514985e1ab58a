#pragma once

#include <span>
#include <string>
#include <vector>

#include "cases/framework/test_job.h"
#include "devices/cpu/profile.h"
#include "diagnosis/finished.h"

namespace tilecheck::diagnosis {

// How a run's device adds: as the built-in profile that was measured on a device of this
// description, or else as the one that most of its inexact sums pointed to. Empty if neither tells.
std::vector<cpu::MatrixUnit> matrix_units_of(const Group& run, const std::string& description);

// The legal bytes, with those of every sum that needs no rounding marked as unique. A replay with
// the device's own adder must give them bit for bit.
oracle::LegalBytes bytes_to_reproduce(const oracle::ExpectedBuffer& buffer);

// Tells from sums that are legal but inexact which GPU a device adds like.
class AdderRecogniser {
 public:
  AdderRecogniser();

  // The first built-in profile that gives these very sums. Empty if none does.
  std::string recognise(const cases::TestJob& test_job, std::span<const Bytes> buffers);

 private:
  std::vector<cpu::Profile> profiles_;  // The last that matched is in front.
};

}  // namespace tilecheck::diagnosis
