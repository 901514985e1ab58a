// data-race. It compares what orders two accesses, not when they ran, so any schedule finds it.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "check/check.h"
#include "check/checks/ordering.h"

namespace tilecheck::check {
namespace {

using program::Op;

struct Conflict {
  Stamp earlier;
  const LaneAccess* access = nullptr;
  std::uint64_t address = 0;
  Severity severity = Severity::Error;
};

constexpr Effect effect_in(Shadow::Plane plane) {
  if (plane == Shadow::kWrite) return Effect::Write;
  return plane < Shadow::kAtomic ? Effect::Read : Effect::Atomic;
}

bool is_scalar_atomic(Op op) {
  return op == Op::BufferAtomic || op == Op::ArrayAtomic || op == Op::UpdateCounter;
}

class Race final : public Check {
 public:
  using Check::Check;

  void begin_dispatch() override {
    const std::vector<Site>& sites = context().sites;
    ordering_.begin_dispatch(context().waves_in_group());
    hands_over_ = std::ranges::any_of(
        sites, [](const Site& site) { return is_scalar_atomic(site.op()) && site.result_is_used; });
    may_hold_copies_ = std::ranges::any_of(sites, [](const Site& site) {
      return site.op() == Op::MatrixGetCoordinate && site.matrix->scope == MatrixScope::ThreadGroup;
    });
    arrays_ = std::vector<Shadow>(context().program().arrays.size());
    buffers_.clear();
    buffers_.resize(context().buffer_names.size());
    for (const job::Binding& binding : context().dispatch->bindings) {
      if (binding.place.resource_class == program::ResourceClass::Uav) {
        buffers_[index_of(binding.view.buffer)].emplace();
      }
    }
  }

  void begin_group() override {
    const auto [x, y, z] = context().group;
    const auto& size = context().dispatch->groups;
    ordering_.begin_group((z * size[1] + y) * size[0] + x);
  }

  bool watches(const Site& site) const override {
    return site.space || site.scope == MatrixScope::ThreadGroup || site.op() == Op::Barrier ||
           site.op() == Op::UpdateCounter;
  }

  // A ThreadGroup operation brings the threads together, but it is no memory barrier.
  void before(const Operation& operation) override {
    const Site& site = operation.site;
    const bool together = site.scope == MatrixScope::ThreadGroup;
    if (site.op() == Op::Barrier) ordering_.fence(site.instruction->get<program::BarrierMode>());
    if (together) ordering_.meet();
    if (site.space) record(operation);
    if (together && site.space) ordering_.meet();
    if (hands_over_ && is_scalar_atomic(site.op())) {
      ordering_.release(site.space.value_or(Space::Buffer));
      if (site.result_is_used) ordering_.acquire(operation.wave().wave());
    }
  }

 private:
  Shadow* shadow_of(const LaneAccess& access) {
    if (access.array) return &arrays_[index_of(*access.array)];
    std::optional<Shadow>& shadow = buffers_[index_of(access.binding->view.buffer)];
    return shadow ? &*shadow : nullptr;
  }

  void record(const Operation& operation) {
    const Site& site = operation.site;
    Stamp stamp =
        ordering_.stamp(site.id, site.scope == MatrixScope::ThreadGroup
                                     ? Stamp::kWholeGroup
                                     : static_cast<std::uint16_t>(operation.wave().wave()));
    conflict_.reset();
    for (const LaneAccess& access : operation.accesses) {
      Shadow* const shadow = shadow_of(access);
      if (shadow == nullptr) continue;
      stamp.lane = static_cast<std::uint16_t>(access.lane);
      const std::uint64_t view = access.address() - access.offset;
      access.for_each_run([&](std::uint64_t begin, std::uint64_t end) {
        shadow->for_each(view + begin, view + end, [&](const Shadow::Cells& cells) {
          search(cells, operation, stamp, access);
          remember(cells, site, stamp);
        });
      });
    }
    if (!conflict_) return;
    const Site& other = context().sites[index_of(conflict_->earlier.site)];
    // That the read came before this write is only the schedule's doing.
    if (site.effect == Effect::Write) context().withdraw({Kind::UninitializedRead}, other);
    context().report({Kind::DataRace, conflict_->severity, &other}, site, operation.wave(),
                     conflict_->access->lane, [&] { return explain(site, other, stamp); });
  }

  // Two waves may hold the same element, and a loop over coordinates then stores it twice.
  bool stores_a_copy(const Operation& operation, const LaneAccess& access, const Stamp& earlier,
                     const Stamp& stamp) const {
    if (!may_hold_copies_ || is_linalg(operation.site.op()) || earlier.site != stamp.site ||
        earlier.group != stamp.group || access.offset + access.runs.bytes > access.memory.size) {
      return false;
    }
    const std::vector<program::ValueId>& operands = operation.site.instruction->operands;
    const program::Type& type = context().program().type_of(operands.back());
    const std::uint32_t size = size_of(type.scalar);
    for (std::uint32_t i = 0; i < type.length && (i + 1) * size <= access.runs.bytes; ++i) {
      const std::uint64_t bits = operation.wave().operand(operands.size() - 1, access.lane, i);
      if (std::memcmp(access.memory.data + access.offset + i * size, &bits, size) != 0)
        return false;
    }
    return true;
  }

  void search(const Shadow::Cells& cells, const Operation& operation, const Stamp& stamp,
              const LaneAccess& access) {
    const Site& site = operation.site;
    if (conflict_ && conflict_->severity == Severity::Error) return;
    for (const auto plane : {Shadow::kWrite, Shadow::kRead, Shadow::kOtherRead, Shadow::kAtomic,
                             Shadow::kOtherAtomic}) {
      const Stamp* const earlier = cells.page.find(plane);
      const Effect effect = effect_in(plane);
      if (earlier == nullptr || (effect == site.effect && effect != Effect::Write)) continue;
      for (std::uint32_t cell = cells.first; cell < cells.end; ++cell) {
        if (ordering_.happens_before(earlier[cell], effect, *site.space, stamp.wave)) continue;
        if (stores_a_copy(operation, access, earlier[cell], stamp)) continue;
        // The proposal leaves open whether one ThreadGroup operation sees what another stored.
        const bool in_doubt =
            earlier[cell].group == stamp.group && earlier[cell].wave == stamp.wave;
        if (in_doubt && conflict_) continue;
        conflict_ = {earlier[cell], &access, cells.address(cell),
                     in_doubt ? Severity::Warning : Severity::Error};
        if (!in_doubt) return;
      }
    }
  }

  void remember(const Shadow::Cells& cells, const Site& site, const Stamp& stamp) {
    if (site.effect == Effect::Write) {
      Stamp* const writes = cells.page.use(Shadow::kWrite);
      std::fill(writes + cells.first, writes + cells.end, stamp);
      return;
    }
    const bool reads = site.effect == Effect::Read;
    Stamp* const first = cells.page.use(reads ? Shadow::kRead : Shadow::kAtomic);
    const auto replace = [&](Stamp& earlier) {
      if (!ordering_.happens_before(earlier, site.effect, *site.space, stamp.wave)) return false;
      earlier = stamp;
      return true;
    };
    for (std::uint32_t cell = cells.first; cell < cells.end; ++cell) {
      if (replace(first[cell])) continue;
      replace(cells.page.use(reads ? Shadow::kOtherRead : Shadow::kOtherAtomic)[cell]);
    }
  }

  Thread thread_of(const Stamp& stamp) const {
    const auto& size = context().dispatch->groups;
    return {
        {stamp.group % size[0], stamp.group / size[0] % size[1], stamp.group / size[0] / size[1]},
        stamp.wave == Stamp::kWholeGroup ? 0U : stamp.wave,
        stamp.lane};
  }

  Finding explain(const Site& site, const Site& other, const Stamp& stamp) const {
    const Stamp& earlier = conflict_->earlier;
    const bool same_group = earlier.group == stamp.group;
    Party party = party_at(*context().dispatch->shader, other);
    party.thread = thread_of(earlier);
    std::string_view who = "another group";
    if (same_group) {
      who = earlier.wave == Stamp::kWholeGroup ? "the whole group" : "another wave";
    }
    Finding finding{
        .text = fmt::format("{} {} byte {} of {}, which {} {} ({}{}), and nothing orders the two",
                            site.name, verb(site), conflict_->address,
                            context().name_of(*conflict_->access), who, verb(other), other.name,
                            party.source ? fmt::format(", line {}", party.source->line) : ""),
        .values = {{"offset", conflict_->address}},
        .rule = "Groups run in any order, and no barrier holds between them.",
        .fix = "Give each group its own bytes, make both accesses atomic, or use two dispatches.",
        .related = {std::move(party)}};
    if (!same_group) return finding;

    finding.rule = "Waves run in any order between barriers, and only atomic accesses may meet.";
    if (conflict_->severity == Severity::Warning) {
      finding.rule = "A device need not make a ThreadGroup store visible without a barrier.";
    } else if (ordering_.met_since(earlier)) {
      finding.rule = "The threads meet in between, but with no barrier for this kind of memory.";
    }
    finding.fix = fmt::format(
        "Put {}MemoryBarrierWithGroupSync() between the two, or give each wave its own bytes.",
        site.space == Space::Buffer ? "Device" : "Group");
    return finding;
  }

  Ordering ordering_;
  bool hands_over_ = false;  // Whether any atomic operation could order anything.
  bool may_hold_copies_ = false;
  std::vector<Shadow> arrays_;
  std::vector<std::optional<Shadow>> buffers_;  // None for one that no view can write.
  std::optional<Conflict> conflict_;            // The operation's first, or its first error.
};

}  // namespace

std::unique_ptr<Check> race_check(Context& context) {
  return std::make_unique<Race>(context);
}

}  // namespace tilecheck::check
