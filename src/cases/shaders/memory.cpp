#include "cases/shaders/memory.h"

#include "support/ids.h"

namespace tilecheck::cases {
namespace {

constexpr std::uint32_t kArrayVectorBytes = 16;

bool holds_vectors(Memory memory) {
  return memory == Memory::GroupSharedVectors || memory == Memory::GroupSharedPackedVectors;
}

}  // namespace

std::string_view name(Memory memory) {
  constexpr std::array kNames = {"buffer",
                                 "rw_buffer",
                                 "group_shared",
                                 "group_shared_vectors",
                                 "group_shared_packed",
                                 "group_shared_packed_vectors"};
  return kNames.at(index_of(memory));
}

void check_array_rules(CaseBuilder& builder, Memory memory) {
  if (is_packed(memory)) builder.checks({Rule::SharedBits});
  if (holds_vectors(memory)) builder.checks({Rule::SharedVectors});
}

RegionInMemory::RegionInMemory(Plan& plan, const Region& region, Memory memory) : region_(region) {
  if (!is_shared(memory)) return;
  const std::uint32_t scalar = size_of(is_packed(memory) ? ComponentType::U32 : region.type);
  mirror_.emplace(
      plan, region,
      SharedForm{is_packed(memory), holds_vectors(memory) ? kArrayVectorBytes / scalar : 1});
}

kernel::Place RegionInMemory::place(const Expr& index) const {
  return mirror_ ? mirror_->place(index) : region_.place(index);
}

void RegionInMemory::write_back() const {
  if (mirror_) mirror_->write_back();
}

}  // namespace tilecheck::cases
