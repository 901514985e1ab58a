#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "program/program.h"
#include "spec/matrix.h"

// What a group-shared load, store or accumulation means under each of the GroupSharedRules.
namespace tilecheck::program {

struct SharedStorage {
  ComponentType type = ComponentType::F32;  // Of the matrix's elements while they are in the array.
  std::uint32_t unit = 4;                   // The bytes that offset and stride count in.

  bool operator==(const SharedStorage&) const = default;
};

// Of an instruction with a SharedMatrixAccess.
SharedStorage shared_storage(const Program& program, const Instruction& instruction,
                             GroupSharedRules rules);

// Whether the instruction keeps an 8-bit matrix in an array of 32-bit integers. Under the preview
// rules some drivers pack four elements into a word, and others convert each to a word.
bool keeps_bytes_in_words(const Program& program, const Instruction& instruction);

// Says which rules were used, if the program means something else under the others.
std::optional<std::string> group_shared_note(const Program& program, GroupSharedRules rules);

}  // namespace tilecheck::program
