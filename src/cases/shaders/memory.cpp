#include "cases/shaders/memory.h"

#include "support/ids.h"

namespace tilecheck::cases {
namespace {

constexpr std::uint32_t kArrayVectorBytes = 16;

bool holds_vectors(Memory memory) {
  using enum Memory;
  return memory == GroupSharedVectors || memory == GroupSharedPackedVectors ||
         memory == GroupSharedI16Vectors || memory == GroupSharedI64Vectors;
}

}  // namespace

std::string_view name(Memory memory) {
  constexpr std::array kNames = {"buffer",
                                 "rw_buffer",
                                 "group_shared",
                                 "group_shared_vectors",
                                 "group_shared_packed",
                                 "group_shared_packed_vectors",
                                 "group_shared_u16",
                                 "group_shared_i32",
                                 "group_shared_u64",
                                 "group_shared_i16_vectors",
                                 "group_shared_i64_vectors"};
  return kNames.at(index_of(memory));
}

std::optional<ComponentType> integers_of(Memory memory) {
  switch (memory) {
    case Memory::GroupSharedU16: return ComponentType::U16;
    case Memory::GroupSharedI32: return ComponentType::I32;
    case Memory::GroupSharedU64: return ComponentType::U64;
    case Memory::GroupSharedI16Vectors: return ComponentType::I16;
    case Memory::GroupSharedI64Vectors: return ComponentType::I64;
    default: return std::nullopt;
  }
}

void check_array_rules(CaseBuilder& builder, Memory memory) {
  if (holds_bits(memory)) builder.checks({Rule::SharedBits});
  if (holds_vectors(memory)) builder.checks({Rule::SharedVectors});
}

RegionInMemory::RegionInMemory(Plan& plan, const Region& region, Memory memory) : region_(region) {
  if (!is_shared(memory)) return;
  const std::optional<ComponentType> scalar =
      holds_bits(memory) ? integers_of(memory) : region.type;
  const std::uint32_t bytes = size_of(scalar.value_or(ComponentType::U32));
  mirror_.emplace(plan, region, scalar, holds_vectors(memory) ? kArrayVectorBytes / bytes : 1);
}

kernel::Place RegionInMemory::place(const Expr& index) const {
  return mirror_ ? mirror_->place(index) : region_.place(index);
}

void RegionInMemory::write_back() const {
  if (mirror_) mirror_->write_back();
}

}  // namespace tilecheck::cases
