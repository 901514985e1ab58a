#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "check/finding.h"
#include "job/job.h"

namespace tilecheck::check {

enum class SiteId : std::uint32_t {};

// The memory that several threads can reach.
enum class Space : std::uint8_t { GroupShared, Buffer };
enum class Effect : std::uint8_t { Read, Write, Atomic };

// What is known of an instruction before it runs.
struct Site {
  SiteId id{};
  // The first site with this operation at this place in the source. Their findings are merged.
  SiteId original{};
  const program::Instruction* instruction = nullptr;
  std::string_view name;  // As the author knows it: "Matrix::Load".
  // Among the sites of this name, from 1; 0 if it is the only one.
  std::uint32_t ordinal = 0;

  std::optional<Space> space;  // None if it touches neither.
  Effect effect = Effect::Read;
  std::optional<MatrixType> matrix;  // The one that it gives, or else the one that it takes.
  // The threads that must reach it together.
  MatrixScope scope = MatrixScope::Thread;
  bool result_is_used = false;

  program::Op op() const { return instruction->op; }
  bool moves_matrix() const { return space && matrix; }
};

// Whether it is Length, GetCoordinate, Get or Set.
inline bool accesses_elements(program::Op op) {
  return kind(op) == program::OpKind::MatrixElement;
}

// In the order of their ids. Plain arithmetic and control flow have no site.
std::vector<Site> sites_of(const program::Program& program);

// "reads", "writes", "adds to" or "updates"
std::string_view verb(const Site& site);

// It has no thread yet.
Party party_at(const job::Shader& shader, const Site& site);

}  // namespace tilecheck::check
