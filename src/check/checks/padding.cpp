// vector-padding

#include <fmt/core.h>

#include <algorithm>

#include "check/check.h"
#include "spec/limits.h"

namespace tilecheck::check {
namespace {

class Padding final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override {
    return site.op() == program::Op::VectorAccumulate;
  }

  void before(const Operation& operation) override {
    for (const LaneAccess& access : operation.accesses) {
      const std::uint64_t end = access.offset + access.runs.bytes;
      const std::uint64_t padded =
          std::min(round_up<std::uint64_t>(end, kStrideAlignment), access.memory.size);
      const std::uint8_t* const bytes = access.memory.data;
      const auto is_zero = [](std::uint8_t byte) { return byte == 0; };
      if (end >= padded || std::all_of(bytes + end, bytes + padded, is_zero)) continue;
      const Signature signature{Kind::VectorPadding, Severity::Warning};
      return context().report(signature, operation.site, operation.wave(), access.lane, [&] {
        return Finding{
            .text = fmt::format("{} adds a vector that ends at byte {} of {}, and the {} bytes of "
                                "padding after it hold data",
                                operation.site.name, end, context().name_of(access), padded - end),
            .values = {{"offset", end}, {"end", padded}},
            .rule =
                "A device may overwrite the bytes from the vector's end to the next multiple "
                "of 16.",
            .fix = fmt::format(
                "Keep other data from byte {} on, or lengthen the vector with zeros.", padded)};
      });
    }
  }
};

}  // namespace

std::unique_ptr<Check> padding_check(Context& context) {
  return std::make_unique<Padding>(context);
}

}  // namespace tilecheck::check
