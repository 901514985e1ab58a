#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the two sides of a shrinking say to each other. It is plain data, as it crosses processes.
namespace tilecheck::random {

// In the order in which they are tried: statements, threads, shapes, expressions, then data.
enum class EditKind : std::uint8_t {
  RemoveRange,
  Remove,
  Unwrap,
  ShowEarly,
  LoadInstead,
  Forward,
  RemoveAlone,
  FixParameters,
  HalveGroups,
  HalveThreads,
  HalveLoop,
  ShortenSide,
  Simplify,
  TrimBuffer,
  ZeroData,
};

inline constexpr std::uint32_t kEditKinds = static_cast<std::uint32_t>(EditKind::ZeroData) + 1;

// One of the ways in which an edit of that kind can be made to the specimen as it then is.
struct Edit {
  EditKind kind = EditKind::Remove;
  std::uint32_t way = 0;

  bool operator==(const Edit&) const = default;
};

// With a case and its wave size, these say what is left of it.
using Edits = std::vector<Edit>;

struct Remnant {
  enum class State : std::uint8_t { Legal, Illegal, NoSuchWay };

  State state = State::Illegal;
  std::string obstacle;  // Why it is illegal.
  std::uint32_t wave_size = 0;
  std::uint32_t statements = 0;
  std::string operations;  // "Cast Multiply loop". Findings are grouped by it.
  std::string types;       // "wave f16 f32"
};

}  // namespace tilecheck::random
