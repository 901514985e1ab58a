#include "check/check.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace tilecheck::check {

LaneAccess::LaneAccess(const cpu::WaveView& wave, std::uint32_t its_lane)
    : Access(wave.access(its_lane)), lane(its_lane) {
  if (binding == nullptr && !array) {
    throw InputError("the shader uses a resource through an undefined handle");
  }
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

void Context::withdraw(const Signature& signature, const Site& site) {
  const auto found = known_.find(key_of(signature, site));
  if (found != known_.end()) withdrawn_.insert(found->second);
}

std::vector<Finding> Context::take_findings() {
  std::vector<Finding> standing;
  for (std::size_t i = 0; i < findings_.size(); ++i) {
    if (!withdrawn_.contains(i)) standing.push_back(std::move(findings_[i]));
  }
  findings_.clear();
  known_.clear();
  withdrawn_.clear();
  return standing;
}

// A race is the same whichever side comes first.
Context::Key Context::key_of(const Signature& signature, const Site& site) const {
  const SiteId other = (signature.other != nullptr ? *signature.other : site).original;
  return {dispatch->shader.get(), std::min(site.original, other), std::max(site.original, other),
          signature.kind, signature.severity};
}

bool Context::count_repeat(const Signature& signature, const Site& site) {
  const auto [entry, is_new] = known_.try_emplace(key_of(signature, site), findings_.size());
  if (!is_new) ++findings_[entry->second].count;
  return !is_new;
}

}  // namespace tilecheck::check
