#pragma once

#include <map>
#include <set>
#include <vector>

#include "check/check.h"

namespace tilecheck::check {

// What the race check needs to know of a shader's structure. It refers to the context, and holds
// for one dispatch.
class Idioms {
 public:
  explicit Idioms(const Context& context);

  // Whether the site runs only after a branch on an atomic's result, or takes its address from one.
  // No other access can know that it comes after the one that set a flag.
  bool follows_an_atomic(const Site& site) const { return follows_[index_of(site.id)]; }
  bool hands_over() const { return hands_over_; }
  // Whether a stale value does no harm there: it loads what a compare-exchange then checks, or only
  // decides whether an atomic minimum, maximum, And or Or of the same word is worth making.
  bool is_a_guess(const Site& site) const { return guesses_.contains(site.instruction); }

  // Whether the store's value is computed from what the load gave, in such a way that it matters
  // how many threads do so. A maximum does not, and a wave's sum is meant to be added once.
  bool updates(const Site& store, const Site& load);
  // Whether other data could make threads that now store one value store different ones.
  bool stores_data(const Site& store);

 private:
  const std::vector<const program::Instruction*>& sources_of(const Site& store);
  void find_followers();
  void find_guesses();
  void find_filters();
  bool guards_only_atomics(program::ValueId selector) const;

  const Context& context_;
  std::vector<bool> follows_;  // By site.
  bool hands_over_ = false;
  bool may_hold_copies_ = false;
  std::set<const program::Instruction*> guesses_;
  std::map<SiteId, std::vector<const program::Instruction*>> sources_;
  std::map<SiteId, bool> stores_data_;
};

}  // namespace tilecheck::check
