// overlapping-stride. A load may well read a row twice, so only writes count.

#include <fmt/core.h>

#include "check/check.h"
#include "spec/limits.h"

namespace tilecheck::check {
namespace {

class Overlap final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override {
    return site.moves_matrix() && site.effect != Effect::Read && site.scope != MatrixScope::Thread;
  }

  void before(const Operation& operation) override {
    const LaneAccess& access = operation.accesses.front();
    const cpu::Runs& runs = access.runs;
    if (runs.count == 1 || runs.stride >= runs.bytes) return;
    const Site& site = operation.site;
    // Atomic additions to one element do have a sum.
    const bool is_store = site.effect == Effect::Write;
    const Signature signature{Kind::OverlappingStride,
                              is_store ? Severity::Error : Severity::Warning};
    context().report(signature, site, operation.wave(), access.lane, [&] {
      const std::string_view line =
          access.place->layout == MatrixLayout::RowMajor ? "row" : "column";
      return Finding{
          .text = fmt::format("{} has a stride of {} bytes in {}, but each {} has {}", site.name,
                              runs.stride, context().name_of(access), line, runs.bytes),
          .values = {{"stride", runs.stride}, {"length", runs.bytes}},
          .rule = is_store ? "Where stored elements overlap, nothing says which one remains."
                           : "The specification does not say that overlapping elements all count.",
          .fix = fmt::format("Use a stride of at least {} bytes. It counts {}.",
                             round_up<std::uint64_t>(runs.bytes, kStrideAlignment),
                             access.array ? "elements in a group-shared array"
                                          : "bytes in a buffer, not elements")};
    });
  }
};

}  // namespace

std::unique_ptr<Check> overlap_check(Context& context) {
  return std::make_unique<Overlap>(context);
}

}  // namespace tilecheck::check
