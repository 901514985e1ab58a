#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "check/finding.h"
#include "check/site.h"
#include "devices/cpu/observer.h"

// What a check sees, and how it reports. docs/checking-shaders.md has the rules that they apply.
namespace tilecheck::check {

struct LaneAccess : cpu::Access {
  // Throws InputError for an undefined handle, which no valid DXIL has.
  LaneAccess(const cpu::WaveView& wave, std::uint32_t its_lane);

  std::uint32_t lane = 0;

  // In the buffer, or the array, and not in the view.
  std::uint64_t address() const { return offset + (binding != nullptr ? binding->view.offset : 0); }

  // Calls visit(begin, end) for the bytes that are in bounds, counted as `offset` is.
  template <typename Visit>
  void for_each_run(const Visit& visit) const {
    const bool is_dense = runs.stride <= runs.bytes;
    const std::uint64_t bytes = is_dense ? runs.extent() : runs.bytes;
    std::uint64_t begin = offset;
    for (std::uint32_t left = is_dense ? 1 : runs.count; left > 0 && begin < memory.size; --left) {
      visit(begin, std::min(begin + bytes, memory.size));
      begin += runs.stride;
    }
  }
};

// One execution of a site: by a wave, or by all the waves that met at it.
struct Operation {
  const Site& site;
  std::span<const cpu::WaveView* const> waves;
  // One for each active lane, or a single one if they act together or name the same bytes.
  std::span<const LaneAccess> accesses;

  const cpu::WaveView& wave() const { return *waves.front(); }
};

// What tells one finding from a repeat of another.
struct Signature {
  Kind kind = Kind::MisalignedOffset;
  Severity severity = Severity::Error;
  const Site* other = nullptr;
};

// Where the job is, and what was found so far.
class Context {
 public:
  std::vector<std::string> buffer_names;
  const job::Dispatch* dispatch = nullptr;
  std::vector<Site> sites;
  std::uint32_t wave_size = 0;
  std::array<std::uint32_t, 3> group{};

  const program::Program& program() const { return dispatch->shader->program; }
  std::uint32_t waves_in_group() const { return divide_up(program().group_size(), wave_size); }
  // The buffer's or the array's name.
  const std::string& name_of(const cpu::Access& access) const;
  Party party(const Site& site, const cpu::WaveView& wave, std::uint32_t lane) const;

  // `explain` gives the finding's words, and is called only if it is not a repeat.
  template <typename Explain>
  void report(const Signature& signature, const Site& site, const cpu::WaveView& wave,
              std::uint32_t lane, const Explain& explain) {
    if (count_repeat(signature, site)) return;
    Finding finding = explain();
    finding.kind = signature.kind;
    finding.severity = signature.severity;
    finding.party = party(site, wave, lane);
    add(std::move(finding));
  }

  void add(Finding finding) { findings_.push_back(std::move(finding)); }
  // Drops what was found at the site so far, because another finding explains it.
  void withdraw(const Signature& signature, const Site& site);
  // Forgets them.
  std::vector<Finding> take_findings();

 private:
  using Key = std::tuple<const job::Shader*, SiteId, SiteId, Kind, Severity>;

  Key key_of(const Signature& signature, const Site& site) const;
  bool count_repeat(const Signature& signature, const Site& site);

  std::vector<Finding> findings_;
  std::map<Key, std::size_t> known_;
  std::set<std::size_t> withdrawn_;
};

class Check {
 public:
  explicit Check(Context& context) : context_(context) {}
  virtual ~Check() = default;

  virtual void begin_job() {}
  virtual void convert_layout(const job::LayoutConversion& /*conversion*/,
                              std::uint64_t /*destination_bytes*/) {}
  virtual void begin_dispatch() {}
  virtual void begin_group() {}

  // Asked of each site after begin_dispatch.
  virtual bool watches(const Site& site) const = 0;
  virtual void before(const Operation& operation) = 0;
  virtual bool watches_result(const Site& /*site*/) const { return false; }
  virtual void after(const Operation& /*operation*/) {}

 protected:
  Context& context() const { return context_; }

 private:
  Context& context_;
};

// Each is in the file of its name, under checks/.
std::unique_ptr<Check> alignment_check(Context& context);
std::unique_ptr<Check> bounds_check(Context& context);
std::unique_ptr<Check> divergence_check(Context& context);
std::unique_ptr<Check> element_index_check(Context& context);
std::unique_ptr<Check> initialization_check(Context& context);
std::unique_ptr<Check> layout_check(Context& context);
std::unique_ptr<Check> overflow_check(Context& context);
std::unique_ptr<Check> overlap_check(Context& context);
std::unique_ptr<Check> race_check(Context& context);
std::unique_ptr<Check> uniformity_check(Context& context);

}  // namespace tilecheck::check
