#include "runner/shrink.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "runner/interrupt.h"
#include "support/error.h"

namespace tilecheck::runner {
namespace {

using Clock = std::chrono::steady_clock;
using State = random::Remnant::State;

// A compiler names the file, the line and the value before it says what is wrong.
std::string gist_of(std::string_view reason) {
  constexpr std::size_t kLongest = 100;
  constexpr std::string_view kError = "error: ";
  if (const std::size_t at = reason.find(kError); at != std::string_view::npos) {
    reason.remove_prefix(at + kError.size());
  }
  std::string gist;
  bool is_in_number = false;
  for (const char letter : reason.substr(0, reason.find('\n'))) {
    const bool is_digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
    if (!is_digit || !is_in_number) gist += is_digit ? 'N' : letter;
    is_in_number = is_digit;
  }
  return gist.substr(0, kLongest);
}

// A GPU serves no other worker while a shader hangs, which takes seconds each time.
bool may_stall_the_device(const cases::Result& failure) {
  return failure.stage == Stage::Dispatch;
}

class Shrinking {
 public:
  Shrinking(Crew& crew, const Outcome& failure, std::chrono::duration<double> patience)
      : crew_(crew),
        side_by_side_(may_stall_the_device(failure.result) ? 1 : crew.size()),
        stage_(failure.shader_stage),
        name_(failure.result.name),
        manner_(manner_of(failure.result)),
        patience_(patience) {}

  Shrunk run() && {
    best_.remnant = crew_.first().examine(name_, {});
    if (best_.remnant.state != State::Legal) throw Unavailable(best_.remnant.obstacle);
    best_.statements_before = best_.remnant.statements;
    require_sound_draws();
    best_.outcome = crew_.first().run(name_, random::Edits{});
    if (!fails_alike(best_.outcome)) throw Unavailable("its kernel did not fail again");
    // It ends when every kind of edit has been tried in vain since the last that was kept.
    for (std::uint32_t kind = 0, vain = 0; vain < random::kEditKinds && best_.is_finished; ++kind) {
      vain = try_all(static_cast<random::EditKind>(kind % random::kEditKinds)) ? 0 : vain + 1;
    }
    require_sound_draws();
    return std::move(best_);
  }

 private:
  // Otherwise every candidate fails, and nothing of the bug is left.
  void require_sound_draws() {
    if (const auto trouble = crew_.first().trouble_with_draws(stage_)) throw Unavailable(*trouble);
  }

  bool fails_alike(const Outcome& outcome) const {
    return is_failure(outcome.result.status) && manner_of(outcome.result) == manner_;
  }

  Shrunk candidate(Worker& worker, random::Edit edit) const {
    Shrunk made{.edits = best_.edits, .statements_before = best_.statements_before};
    made.edits.push_back(edit);
    made.remnant = worker.examine(name_, made.edits);
    if (made.remnant.state == State::Legal) made.outcome = worker.run(name_, made.edits);
    return made;
  }

  bool try_all(random::EditKind kind) {
    bool gained = false;
    for (std::uint32_t way = 0;;) {
      best_.is_finished = Clock::now() - start_ < patience_ && !interrupted();
      if (!best_.is_finished) return gained;
      std::vector<Shrunk> candidates(side_by_side_);
      crew_.each(candidates.size(), [&](Worker& worker, std::size_t i) {
        candidates[i] = candidate(worker, {kind, way + static_cast<std::uint32_t>(i)});
      });
      // The first that decides is the one at which a single worker would have stopped.
      const auto first = std::ranges::find_if(candidates, [&](const Shrunk& one) {
        return one.remnant.state == State::NoSuchWay || fails_alike(one.outcome);
      });
      way += static_cast<std::uint32_t>(first - candidates.begin());
      if (first == candidates.end()) continue;
      if (first->remnant.state == State::NoSuchWay) return gained;
      best_ = std::move(*first);
      gained = true;
      // Halving can go on from the start. Other ways have moved up into the place of this one.
      if (kind >= random::EditKind::HalveGroups && kind <= random::EditKind::ShortenSide) way = 0;
    }
  }

  Crew& crew_;
  std::size_t side_by_side_;
  program::ShaderStage stage_;
  std::string name_;
  std::string manner_;
  std::chrono::duration<double> patience_;
  Clock::time_point start_ = Clock::now();
  Shrunk best_;
};

}  // namespace

std::string manner_of(const cases::Result& result) {
  const bool has_crashed = result.status != cases::Status::Fail;
  std::string manner(has_crashed ? name(result.status) : "");
  if (result.stage != Stage::None) manner.append(has_crashed ? " " : "").append(name(result.stage));
  const bool has_wrong_values = result.evidence && !result.evidence->mismatches.empty();
  if (has_wrong_values || result.status == cases::Status::Timeout) return manner;
  return manner + ": " + gist_of(result.reason);
}

Shrunk shrink(Crew& crew, const Outcome& failure, std::chrono::duration<double> patience) {
  return Shrinking(crew, failure, patience).run();
}

}  // namespace tilecheck::runner
