#include "check/acceptance.h"

#include <algorithm>
#include <string_view>

namespace tilecheck::check {
namespace {

// Takes the next run of letters and hyphens off the text, if only blanks and commas come first.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t,"), text.size()));
  const std::string_view word =
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
  text.remove_prefix(word.size());
  return word;
}

// The list of kinds ends at the first other word, so a reason may follow it.
bool has_comment_for(const Party& party, Kind kind) {
  constexpr std::string_view kMarker = "tilecheck:";
  if (!party.source) return false;
  std::string_view text = party.source->text;
  const std::size_t marker = text.find(kMarker, std::min(text.find("//"), text.find("/*")));
  if (marker == std::string_view::npos) return false;
  text.remove_prefix(marker + kMarker.size());
  if (take_word(text) != "accept") return false;
  while (const std::optional<Kind> listed = kind_named(take_word(text))) {
    if (listed == kind) return true;
  }
  return false;
}

}  // namespace

Acceptance acceptance_of(const Finding& finding, std::span<const Kind> accepted_kinds) {
  const auto accepts = [&](const Party& party) { return has_comment_for(party, finding.kind); };
  if (accepts(finding.party) || std::ranges::any_of(finding.related, accepts)) {
    return Acceptance::ByComment;
  }
  return std::ranges::count(accepted_kinds, finding.kind) != 0 ? Acceptance::ByKind
                                                               : Acceptance::None;
}

}  // namespace tilecheck::check
