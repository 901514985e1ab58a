#include "check/checker.h"

#include <algorithm>
#include <iterator>

namespace tilecheck::check {
namespace {

using program::Op;

// How many operands, from the first, say which bytes are meant.
std::size_t address_operands(const Site& site) {
  if (site.matrix) return 4;
  if (site.op() == Op::VectorAccumulate) return 2;
  return site.space == Space::Buffer ? 3 : 1;
}

bool lanes_name_same_bytes(const Site& site, const cpu::WaveView& wave) {
  for (std::size_t operand = address_operands(site); operand-- > 0;) {
    if (!wave.is_uniform(operand)) return false;
  }
  return true;
}

}  // namespace

// What makes an operation meaningless comes first, and then what follows from it.
std::vector<MakeCheck> all_checks() {
  return {divergence_check,    uniformity_check, alignment_check,      overlap_check,
          bounds_check,        race_check,       initialization_check, layout_check,
          element_index_check, overflow_check};
}

Checker::Checker(const std::vector<MakeCheck>& checks) {
  for (const MakeCheck& make : checks) checks_.push_back(make(context_));
}

void Checker::begin_job(const job::Job& job) {
  context_ = {};
  for (const job::Buffer& buffer : job.buffers) context_.buffer_names.push_back(buffer.name);
  for (const auto& check : checks_) check->begin_job();
}

void Checker::convert_layout(const job::LayoutConversion& conversion,
                             std::uint64_t destination_bytes) {
  for (const auto& check : checks_) check->convert_layout(conversion, destination_bytes);
}

void Checker::begin_dispatch(const job::Dispatch& dispatch, std::uint32_t wave_size) {
  context_.dispatch = &dispatch;
  context_.wave_size = wave_size;
  context_.sites = sites_of(context_.program());
  watchers_.clear();
  recent_ = {};
  for (const auto& check : checks_) {
    check->begin_dispatch();
    for (const Site& site : context_.sites) {
      Watchers& watchers = watchers_[site.instruction];
      watchers.site = &site;
      if (check->watches(site)) watchers.before.push_back(check.get());
      if (check->watches_result(site)) watchers.after.push_back(check.get());
    }
  }
}

void Checker::begin_group(const std::array<std::uint32_t, 3>& group) {
  context_.group = group;
  for (const auto& check : checks_) check->begin_group();
}

const Checker::Watchers* Checker::watchers_of(const program::Instruction& instruction) const {
  const auto found = watchers_.find(&instruction);
  return found == watchers_.end() ? nullptr : &found->second;
}

const Checker::Watchers& Checker::recall(const program::Instruction& instruction) {
  const auto position = reinterpret_cast<std::uintptr_t>(&instruction) / sizeof instruction;
  const Watchers*& recent = recent_[position % recent_.size()];
  if (recent == nullptr || recent->site->instruction != &instruction) {
    recent = watchers_of(instruction);
  }
  return *recent;
}

// What a whole group does is shown at its rendezvous.
bool Checker::watches_before(const program::Instruction& instruction) const {
  const Watchers* watchers = watchers_of(instruction);
  return watchers != nullptr && !watchers->before.empty() &&
         watchers->site->scope != MatrixScope::ThreadGroup;
}

bool Checker::watches_after(const program::Instruction& instruction) const {
  const Watchers* watchers = watchers_of(instruction);
  return watchers != nullptr && !watchers->after.empty();
}

Operation Checker::operation(const Site& site, std::span<const cpu::WaveView* const> waves) {
  accesses_.clear();
  if (site.space) {
    const cpu::WaveView& wave = *waves.front();
    const auto add = [&](std::uint32_t lane) { accesses_.emplace_back(wave, lane); };
    if (site.scope != MatrixScope::Thread || lanes_name_same_bytes(site, wave)) {
      add(wave.active().first());
    } else {
      wave.active().for_each(add);
    }
  }
  return {site, waves, accesses_};
}

void Checker::before(const cpu::WaveView& wave) {
  const Watchers& watchers = recall(wave.instruction());
  const std::array waves = {&wave};
  const Operation seen = operation(*watchers.site, waves);
  for (Check* check : watchers.before) check->before(seen);
}

void Checker::after(const cpu::WaveView& wave) {
  const Watchers& watchers = recall(wave.instruction());
  if (watchers.site->scope == MatrixScope::ThreadGroup && wave.wave() != 0) return;
  const std::array waves = {&wave};
  const Operation seen = operation(*watchers.site, waves);
  for (Check* check : watchers.after) check->after(seen);
}

// In an illegal shader, the waves may wait at several instructions.
void Checker::rendezvous(std::span<const cpu::WaveView* const> waves) {
  waiting_.assign(waves.begin(), waves.end());
  while (!waiting_.empty()) {
    const program::Instruction& instruction = waiting_.front()->instruction();
    const auto is_there = [&](const cpu::WaveView* wave) {
      return &wave->instruction() == &instruction;
    };
    together_.clear();
    std::ranges::copy_if(waiting_, std::back_inserter(together_), is_there);
    std::erase_if(waiting_, is_there);
    const Watchers& watchers = recall(instruction);
    const Operation seen = operation(*watchers.site, together_);
    for (Check* check : watchers.before) check->before(seen);
  }
}

}  // namespace tilecheck::check
