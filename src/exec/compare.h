#pragma once

#include <span>
#include <vector>

#include "devices/cpu/profile.h"
#include "exec/report.h"
#include "job/job.h"

namespace tilecheck::exec {

// The figures of each output of one job on two devices. Verdicts are left as Identical.
std::vector<OutputComparison> compare(std::span<const Output> reference,
                                      std::span<const Output> other);

// What two devices made of one output.
struct OutputPair {
  Output reference;
  Bytes other;
};

// Whether the pairs still differ in bytes that depend on the order in which waves run.
enum class Schedule : std::uint8_t { MayMatter, IsSetAside };

// For each pair that differs, whether rounding can be why. The job runs on this profile under
// other roundings, and a difference is one of rounding if those runs differ by as much at that
// element. Throws Unavailable or InputError if that device cannot run the job.
std::vector<Verdict> judge_rounding(const job::Job& job, const std::vector<OutputPair>& pairs,
                                    const cpu::Profile& profile, unsigned threads,
                                    Schedule schedule = Schedule::MayMatter);

}  // namespace tilecheck::exec
