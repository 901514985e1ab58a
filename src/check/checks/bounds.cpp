// groupshared-out-of-bounds and buffer-out-of-bounds

#include <fmt/core.h>

#include "check/check.h"

namespace tilecheck::check {
namespace {

class Bounds final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override { return site.space.has_value(); }

  void before(const Operation& operation) override {
    for (const LaneAccess& access : operation.accesses) {
      if (access.offset + access.runs.extent() <= access.memory.size) continue;
      const bool has_bounds =
          !access.array && access.binding->kind != job::BindingKind::RootDescriptor;
      const Signature signature{
          access.array ? Kind::GroupSharedOutOfBounds : Kind::BufferOutOfBounds,
          has_bounds ? Severity::Warning : Severity::Error};
      context().report(signature, operation.site, operation.wave(), access.lane,
                       [&] { return explain(operation.site, access); });
      return;
    }
  }

 private:
  Finding explain(const Site& site, const LaneAccess& access) const {
    const std::uint64_t end = access.offset + access.runs.extent();
    const bool is_part = !access.array && (access.binding->view.offset != 0 ||
                                           access.binding->view.length.has_value());
    Finding finding{
        .text = fmt::format("{} {} bytes {} to {} of {}{}, which has {}", site.name, verb(site),
                            access.offset, end - 1, is_part ? "a view of " : "",
                            context().name_of(access), access.memory.size),
        .values = {{"offset", access.offset}, {"end", end}, {"size", access.memory.size}},
        .fix = "Check the index, and leave out the threads that are past the end."};
    if (site.matrix) {
      finding.text += fmt::format("; the stride is {} bytes", access.runs.stride);
      finding.values.emplace_back("stride", access.runs.stride);
      finding.fix = access.array ? "Offset and stride count elements here, not bytes. Correct "
                                   "them, or enlarge the array."
                                 : "Correct the offset or the stride, or pad the buffer to whole "
                                   "matrices.";
    }
    if (access.array) {
      finding.rule = "An access outside a group-shared array is undefined.";
    } else if (access.binding->kind == job::BindingKind::RootDescriptor) {
      finding.rule = "A root descriptor has no bounds, so this reaches other memory.";
    } else if (is_linalg(site.op())) {
      finding.rule = "A device may leave out the elements that are past the end, or all of them.";
    } else {
      finding.rule = "Past the end of a view, a read gives zero and a write does nothing.";
    }
    return finding;
  }
};

}  // namespace

std::unique_ptr<Check> bounds_check(Context& context) {
  return std::make_unique<Bounds>(context);
}

}  // namespace tilecheck::check
