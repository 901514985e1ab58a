#include "cases/transfer.h"

#include <algorithm>

#include "cases/family.h"
#include "cases/matrix_types.h"

namespace tilecheck::cases {
namespace {

struct Crew {
  std::uint32_t per_group = 1;
  std::uint32_t groups = 1;

  std::uint32_t count() const { return per_group * groups; }
};

// The size of a side's group-shared array, with room for guards; 0 if it has none.
std::uint32_t shared_bytes(const MatrixType& type, Memory memory, const Arrangement& arrangement,
                           const Arrangement& padded, Crew crew) {
  if (!is_shared(memory)) return 0;
  const Shape lines =
      arrangement.layout == MatrixLayout::RowMajor ? type.shape : type.shape.transposed();
  const std::uint32_t stride = round_up(lines.columns * size_of(type.component), kStrideAlignment) +
                               std::max(arrangement.padding, padded.padding);
  return round_up(std::max(arrangement.offset, padded.offset), kMatrixAlignment) +
         crew.count() * round_up(lines.rows * stride, kMatrixAlignment) + kMatrixAlignment;
}

std::uint32_t source_bytes(const Transfer& test, Crew crew) {
  return shared_bytes(test.type, test.from, test.source, kPaddedSource, crew);
}

std::uint32_t destination_bytes(const Transfer& test, Crew crew) {
  return shared_bytes(test.type, test.to, test.destination, kPaddedDestination, crew);
}

bool fits(const Transfer& test, Crew crew) {
  return source_bytes(test, crew) + destination_bytes(test, crew) <= kDefaultGroupSharedBytes;
}

Crew crew_of(const Transfer& test) {
  if (test.alone) return {};
  const std::uint32_t per_group = test.type.scope == MatrixScope::Wave ? 2 : 1;
  const bool one_group = is_shared(test.to) || is_large(test.type.shape);
  for (const Crew crew : {Crew{per_group, one_group ? 1U : 2U}, Crew{per_group, 1}}) {
    if (fits(test, crew)) return crew;
  }
  return {};
}

void plan_transfer(Plan& plan, const Transfer& test, Crew crew) {
  const auto slot = [&](const char* name, Access access, std::uint32_t bytes, Arrangement where) {
    where.count = crew.count();
    Slot made = plan.matrices(plan.buffer(name, access, bytes), name, test.type.component,
                              test.type.shape, where);
    if (!test.literal_places) return made;
    made.offset_parameter = where.offset;
    made.stride_parameter = made.first.stride;
    made.pitch_parameter = made.pitch;
    return made;
  };
  const Slot source =
      slot("source", test.from == Memory::RwBuffer ? Access::Writable : Access::ReadOnly,
           source_bytes(test, crew), test.source);
  const Slot result =
      slot("result", Access::Writable, destination_bytes(test, crew), test.destination);
  plan.dispatch(crew.groups);

  const Resident from(plan, source, test.from);
  const Resident to(plan, result, test.to);
  const auto mine = [&](const Resident& memory) {
    kernel::Place place = memory.place(instance_index(test.type.scope));
    place.alignment = test.alignment;
    return place;
  };
  kernel::Builder& shader = plan.shader();
  shader.store_matrix(shader.load_matrix("moved", test.type, mine(from)), mine(to));
  to.write_back();

  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < source.count; ++i) {
      const Matrix values = moved_values(data.random(), source.type, source.shape, test.values);
      data.put(source, values, i);
      data.expect(result, unchanged(values), {.index = i});
    }
  });
}

}  // namespace

bool is_possible(const Transfer& transfer) {
  const ComponentType type = transfer.type.component;
  return can_hold(transfer.from, type) && can_hold(transfer.to, type) && fits(transfer, {});
}

Case transfer_case(Draft draft, const Transfer& transfer) {
  if (is_shared(transfer.from)) draft.checks({Rule::LoadShared});
  if (is_shared(transfer.to)) draft.checks({Rule::StoreShared});
  if (!is_shared(transfer.from)) draft.checks({Rule::LoadBuffer});
  if (!is_shared(transfer.to)) draft.checks({Rule::StoreBuffer});
  check_array_rules(draft, transfer.from);
  check_array_rules(draft, transfer.to);
  draft.checks({Rule::Construction, scope_rule(transfer.type.scope)});
  const Crew crew = crew_of(transfer);
  return draft.runs(groups_for(transfer.type.scope, crew.per_group),
                    [=](Plan& plan) { plan_transfer(plan, transfer, crew); });
}

}  // namespace tilecheck::cases
