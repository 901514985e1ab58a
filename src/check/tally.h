#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "check/finding.h"

namespace tilecheck::check {

// Joins the findings of several executions, so that each stands once and names its wave sizes.
class Tally {
 public:
  struct Rules {
    std::map<const job::Shader*, std::vector<std::uint32_t>> allowed_sizes;
    std::optional<std::uint32_t> chosen_size;  // By the user, so an error there stays one.
    std::vector<Kind> accepted_kinds;
  };

  // It refers to the rules.
  explicit Tally(const Rules& rules) : rules_(rules) {}

  // What one execution found. `condition` says what else was different in it.
  void add(std::span<const Finding> findings, const std::string& condition = "");
  // What holds at every size, or at those that it names, and has its severity already.
  void add_as_they_are(std::span<const Finding> findings);

  std::vector<Finding> findings() const;

 private:
  bool counts_as_error(const Finding& finding) const;
  void finish(Finding& finding) const;

  const Rules& rules_;
  std::vector<Finding> executed_;
  std::vector<Finding> settled_;
};

}  // namespace tilecheck::check
