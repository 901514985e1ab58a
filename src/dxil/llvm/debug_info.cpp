#include "dxil/llvm/debug_info.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instructions.h>

#include <string>

#include "support/ids.h"

namespace tilecheck::dxil {
namespace {

// LLVM's own accessors trust the kind of each node, so the raw ones are cast with care.
using llvm::dyn_cast_or_null;

std::string_view file_name_in(const llvm::Metadata* raw_scope) {
  const auto* scope = dyn_cast_or_null<llvm::DIScope>(raw_scope);
  const auto* file =
      scope != nullptr ? dyn_cast_or_null<llvm::DIFile>(scope->getRawFile()) : nullptr;
  return file != nullptr ? std::string_view(file->getFilename()) : "";
}

bool is_linalg_header(std::string_view file) {
  return file.ends_with("dx/linalg.h") || file.ends_with("dx\\linalg.h");
}

// Empty for a variable of the header: every matrix would be called Result.
std::string_view users_name(const llvm::DbgVariableRecord& record) {
  const auto* variable = dyn_cast_or_null<llvm::DILocalVariable>(record.getRawVariable());
  if (variable == nullptr || is_linalg_header(file_name_in(variable->getRawScope()))) return {};
  return variable->getName();
}

void name_variable(const llvm::DbgVariableRecord& record, ValueTable& values,
                   program::Program& program) {
  const auto* location = dyn_cast_or_null<llvm::LocalAsMetadata>(record.getRawLocation());
  const std::string_view name = users_name(record);
  if (location == nullptr || name.empty() || !values.has(*location->getValue())) return;
  const Operand& operand = values.operand(*location->getValue());
  if (llvm::isa<llvm::AllocaInst>(location->getValue())) {
    std::string& array_name = program.arrays.at(index_of(operand.array)).name;
    if (array_name.empty()) array_name = name;
  }
  if (operand.kind == Operand::Kind::Pointer) return;
  for (const ValueId id : operand.values) {
    // Equal constants are one value, which belongs to no variable.
    program::Value& value = program.values[index_of(id)];
    if (value.name.empty() && !value.constant) value.name = name;
  }
}

}  // namespace

const llvm::DILocation* users_frame(const llvm::Instruction& instruction) {
  constexpr int kDeepestInlining = 64;
  const auto* frame = dyn_cast_or_null<llvm::DILocation>(instruction.getDebugLoc().getAsMDNode());
  for (int depth = 0; frame != nullptr && depth < kDeepestInlining; ++depth) {
    const auto* caller = dyn_cast_or_null<llvm::DILocation>(frame->getRawInlinedAt());
    if (caller == nullptr || !is_linalg_header(file_name_of(*frame))) break;
    frame = caller;
  }
  return frame;
}

std::string_view file_name_of(const llvm::DILocation& location) {
  return file_name_in(location.getRawScope());
}

// LLVM's reader has turned the calls of llvm.dbg.value and llvm.dbg.declare into records.
void name_variables(const llvm::Function& function, ValueTable& values, program::Program& program) {
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (const llvm::Instruction& instruction : *block) {
      for (const auto& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        name_variable(record, values, program);
      }
    }
  }
}

}  // namespace tilecheck::dxil
