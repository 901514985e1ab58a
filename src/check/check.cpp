#include "check/check.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace tilecheck::check {

LaneAccess access_of(const cpu::WaveView& wave, std::uint32_t lane) {
  LaneAccess access{wave.access(lane), lane};
  if (access.binding == nullptr && !access.array) {
    throw InputError("the shader uses a resource through an undefined handle");
  }
  return access;
}

const std::string& Context::name_of(const cpu::Access& access) const {
  return access.array ? program().arrays[index_of(*access.array)].name
                      : buffer_names[index_of(access.binding->view.buffer)];
}

Party Context::party(const Site& site, const cpu::WaveView& wave, std::uint32_t lane) const {
  Party result = party_at(*dispatch->shader, site);
  result.thread = {group, wave.wave(), lane};
  return result;
}

std::vector<Finding> Context::take_findings() {
  known_.clear();
  return std::exchange(findings_, {});
}

bool Context::count_repeat(const Signature& signature, const Site& site) {
  // A race is the same whichever side comes first.
  const SiteId other = (signature.other != nullptr ? *signature.other : site).original;
  const auto [entry, is_new] =
      known_.try_emplace({dispatch->shader.get(), std::min(site.original, other),
                          std::max(site.original, other), signature.kind, signature.severity},
                         findings_.size());
  if (!is_new) ++findings_[entry->second].count;
  return !is_new;
}

}  // namespace tilecheck::check
