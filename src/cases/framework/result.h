#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "caps/query.h"
#include "oracle/mismatch.h"
#include "support/bytes.h"
#include "worker/stage.h"

namespace tilecheck::cases {

enum class Status : std::uint8_t { Pass, Fail, Skip, Crash, Timeout };

// With the case and the seed, this fixes the job.
struct Launch {
  std::uint32_t wave_size = 0;
  std::uint32_t group_size = 0;

  bool operator==(const Launch&) const = default;
};

// What the first failing launch left behind: enough to explain it, and to diagnose it by replay.
struct Evidence {
  Launch launch;
  std::vector<oracle::Mismatch> mismatches;
  std::vector<Bytes> buffers;  // By the job's buffer ids; empty for one that is not judged.
  std::string shader;          // As HLSL, or as the GLSL that gave a wrong result on Vulkan.
};

struct Result {
  std::string name;
  Status status = Status::Pass;
  std::string reason;         // One line, unless it passed.
  Stage stage = Stage::None;  // Where it failed.
  std::vector<std::string> emulated;
  std::vector<std::uint32_t> wave_sizes;  // Those that ran.
  std::vector<std::uint32_t> failed_wave_sizes;
  std::vector<caps::Query> exercised;  // The requirements of every launch that ran.
  std::optional<Evidence> evidence;
  std::vector<std::string> matches;  // The planted faults that reproduce the failure.
  bool inexact = false;   // A sum that needs no rounding was legal, but not the exact one.
  std::string adds_like;  // The built-in profile that gives the same inexact sums, if one does.
};

}  // namespace tilecheck::cases
