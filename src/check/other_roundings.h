#pragma once

#include <cstddef>
#include <deque>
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
  struct Run {
    std::vector<job::Buffer> buffers;
    bool is_exact = false;
  };

  std::vector<job::Buffer> run_plainly(std::uint64_t schedule) const;
  Run run_nudged(std::size_t number) const;
  void run_ahead();

  const job::Job& job_;
  cpu::Profile profile_;
  unsigned threads_;      // Of one run.
  std::size_t together_;  // How many nudged runs are made side by side.
  std::deque<Run> ahead_;
  bool has_run_plainly_ = false;
  std::size_t nudged_runs_ = 0;
  bool is_exact_ = false;
};

}  // namespace tilecheck::check
