#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "devices/cpu/profile.h"
#include "job/job.h"

namespace tilecheck::check {

// Runs a job on the CPU device again and again, to show how far rounding can move its outputs. As
// not-portable varies the device's other choices, this varies how it rounds. Methods throw what
// job::Device::run does.
class OtherRoundings {
 public:
  // It refers to the job. A measured profile's products have one result, and are not varied.
  OtherRoundings(const job::Job& job, cpu::Profile profile, unsigned threads);

  // The job's buffers after one more run, and none after the last. The first run rounds as
  // the profile does, and later ones move each inexact result further from that.
  std::optional<std::vector<job::Buffer>> next();

  // By buffer: whether the order in which waves reach atomics and counters changes it.
  std::vector<bool> unsteady_buffers() const;

 private:
  std::vector<job::Buffer> run_plainly(std::uint64_t schedule) const;

  const job::Job& job_;
  cpu::Profile profile_;
  unsigned threads_;
  std::size_t runs_ = 0;
  bool is_exact_ = false;
};

}  // namespace tilecheck::check
