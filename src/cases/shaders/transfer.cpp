#include "cases/shaders/transfer.h"

#include <algorithm>

#include "cases/data/matrix_types.h"
#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

struct Movers {
  std::uint32_t per_group = 1;
  std::uint32_t groups = 1;

  std::uint32_t count() const { return per_group * groups; }
};

// The size of a side's group-shared array, with room for guards; 0 if it has none.
std::uint32_t shared_bytes(const MatrixType& type, Memory memory, const Arrangement& arrangement,
                           const Arrangement& padded, Movers movers) {
  if (!is_shared(memory)) return 0;
  const Shape lines =
      arrangement.layout == MatrixLayout::RowMajor ? type.shape : type.shape.transposed();
  const std::uint32_t stride = round_up(lines.columns * size_of(type.component), kStrideAlignment) +
                               std::max(arrangement.padding, padded.padding);
  return round_up(std::max(arrangement.offset, padded.offset), kMatrixAlignment) +
         movers.count() * round_up(lines.rows * stride, kMatrixAlignment) + kMatrixAlignment;
}

std::uint32_t source_bytes(const Transfer& test, Movers movers) {
  return shared_bytes(test.type, test.from, test.source, kPaddedSource, movers);
}

std::uint32_t destination_bytes(const Transfer& test, Movers movers) {
  return shared_bytes(test.type, test.to, test.destination, kPaddedDestination, movers);
}

bool fits(const Transfer& test, Movers movers) {
  return source_bytes(test, movers) + destination_bytes(test, movers) <= kDefaultGroupSharedBytes;
}

Movers movers_of(const Transfer& test) {
  if (test.alone) return {};
  const std::uint32_t per_group = test.type.scope == MatrixScope::Wave ? 2 : 1;
  const bool one_group = is_shared(test.to) || is_large(test.type.shape);
  for (const Movers movers : {Movers{per_group, one_group ? 1U : 2U}, Movers{per_group, 1}}) {
    if (fits(test, movers)) return movers;
  }
  return {};
}

void plan_transfer(Plan& plan, const Transfer& test, Movers movers) {
  const auto region = [&](const char* name, Access access, std::uint32_t bytes, Arrangement where) {
    where.count = movers.count();
    Region made = plan.matrices(plan.buffer(name, access, bytes), name, test.type.component,
                                test.type.shape, where);
    if (!test.literal_places) return made;
    made.offset_parameter = where.offset;
    made.stride_parameter = made.first.stride;
    made.pitch_parameter = made.pitch;
    return made;
  };
  const Region source =
      region("source", test.from == Memory::RwBuffer ? Access::Writable : Access::ReadOnly,
             source_bytes(test, movers), test.source);
  const Region result =
      region("result", Access::Writable, destination_bytes(test, movers), test.destination);
  plan.dispatch(movers.groups);

  const RegionInMemory from(plan, source, test.from);
  const RegionInMemory to(plan, result, test.to);
  const auto mine = [&](const RegionInMemory& memory) {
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
      data.expect(result, unchanged(values), {element_of(source, i)}, {.index = i});
    }
  });
}

}  // namespace

bool is_possible(const Transfer& transfer) {
  const ComponentType type = transfer.type.component;
  return can_hold(transfer.from, type) && can_hold(transfer.to, type) && fits(transfer, {});
}

Case transfer_case(CaseBuilder builder, const Transfer& transfer) {
  if (is_shared(transfer.from)) builder.checks({Rule::LoadShared});
  if (is_shared(transfer.to)) builder.checks({Rule::StoreShared});
  if (!is_shared(transfer.from)) builder.checks({Rule::LoadBuffer});
  if (!is_shared(transfer.to)) builder.checks({Rule::StoreBuffer});
  check_array_rules(builder, transfer.from);
  check_array_rules(builder, transfer.to);
  builder.checks({Rule::Construction, scope_rule(transfer.type.scope)});
  const Movers movers = movers_of(transfer);
  return builder.runs(groups_for(transfer.type.scope, movers.per_group),
                      [=](Plan& plan) { plan_transfer(plan, transfer, movers); });
}

}  // namespace tilecheck::cases
