// uninitialized-read

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "check/check.h"

namespace tilecheck::check {
namespace {

// An exchange whose old value is dropped is only a write.
bool depends_on_memory(const Site& site) {
  if (site.effect != Effect::Atomic) return site.effect == Effect::Read;
  const auto* atomic = std::get_if<program::ArrayAccess>(&site.instruction->attribute);
  return atomic == nullptr || atomic->atomic != program::Combiner::Exchange || site.result_is_used;
}

class Initialization final : public Check {
 public:
  using Check::Check;

  void begin_dispatch() override {
    written_.clear();
    for (const program::Array& array : context().program().arrays) {
      written_.emplace_back(array.space == program::ArraySpace::GroupShared ? array.size : 0);
    }
  }

  void begin_group() override {
    for (Bytes& flags : written_) std::ranges::fill(flags, 0);
  }

  bool watches(const Site& site) const override { return site.space == Space::GroupShared; }

  void before(const Operation& operation) override {
    bool searching = depends_on_memory(operation.site);
    for (const LaneAccess& access : operation.accesses) {
      std::uint8_t* const flags = written_[index_of(*access.array)].data();
      access.for_each_run([&](std::uint64_t begin, std::uint64_t end) {
        const void* gap = searching ? std::memchr(flags + begin, 0, end - begin) : nullptr;
        if (gap != nullptr) {
          report(operation, access, static_cast<const std::uint8_t*>(gap) - flags);
          searching = false;
        }
        if (operation.site.effect != Effect::Read) std::memset(flags + begin, 1, end - begin);
      });
    }
  }

 private:
  void report(const Operation& operation, const LaneAccess& access, std::uint64_t byte) {
    const Site& site = operation.site;
    context().report({Kind::UninitializedRead}, site, operation.wave(), access.lane, [&] {
      return Finding{
          .text = fmt::format("{} {} byte {} of {}, which nothing has written", site.name,
                              verb(site), byte, context().name_of(access)),
          .values = {{"offset", byte}},
          .rule = "Group-shared memory starts with arbitrary contents, not with zeros.",
          .fix = fmt::format("{} it first, and then call GroupMemoryBarrierWithGroupSync().",
                             site.effect == Effect::Atomic ? "Clear" : "Write")};
    });
  }

  std::vector<Bytes> written_;  // For each array, a flag a byte.
};

}  // namespace

std::unique_ptr<Check> initialization_check(Context& context) {
  return std::make_unique<Initialization>(context);
}

}  // namespace tilecheck::check
