// Terms, which are the options that come from Python, and the constraints that they impose.
//
// SentenceOptions asks Constraints::permits() whether an option agrees with the forced terms, and a
// search asks is_due() or may_swap() whether an order of phrases does.
#pragma once

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_set>

#include "common/coverage.h"
#include "common/views.h"

namespace smt {

// decoder/search/terms.py explains each level.
enum class Demand { kAnyStretch = -2, kImprovised, kOffered, kForced, kOnce, kInOrder, kWall };

struct Term {
  Span span;
  std::vector<std::string> words;
  Demand demand;
  std::vector<int32_t> ids{};
};

// Replaces the kAnyStretch terms, which all have the same span, by the terms that they stand for.
inline void spell_out_stretches(std::vector<Term>& terms) {
  constexpr size_t kLongestStretch = 3;
  auto is_shorthand = [](const Term& term) { return term.demand == Demand::kAnyStretch; };
  const auto first = std::find_if(terms.begin(), terms.end(), is_shorthand);
  if (first == terms.end()) return;
  std::set<std::vector<std::string>> stretches{std::vector<std::string>()};
  for (const Term& term : terms)
    for (size_t start = 0; is_shorthand(term) && start < term.words.size(); ++start)
      for (size_t stop = start + 1; stop <= std::min(start + kLongestStretch, term.words.size());
           ++stop)
        stretches.emplace(term.words.begin() + start, term.words.begin() + stop);
  std::vector<Term> spelt(terms.begin(), first);
  for (const auto& words : stretches) spelt.push_back({first->span, words, Demand::kImprovised});
  std::remove_copy_if(first, terms.end(), std::back_inserter(spelt), is_shorthand);
  terms = std::move(spelt);
}

inline void check_terms(const std::vector<Term>& terms, int32_t length) {
  int32_t last_start = 0, forced_until = 0;
  for (const auto& [span, words, demand, ids] : terms) {
    if (span.start < last_start || span.stop > length || span.length() < 1 ||
        (demand != Demand::kImprovised && (span.length() > Coverage::kWindow || words.empty())))
      throw std::invalid_argument(
          "a term is empty, too long, out of order or outside its sentence");
    last_start = span.start;
    if (demand <= Demand::kOffered) continue;
    if (span.start < forced_until) throw std::invalid_argument("two forced terms overlap");
    forced_until = span.stop;
  }
}

class Constraints {
 public:
  // `terms` must outlive this object.
  Constraints(const std::vector<Term>& terms, int32_t length) {
    if (terms.empty()) return;
    positions_.resize(length);
    for (const Term& term : terms) {
      if (term.demand <= Demand::kOffered) continue;
      for (int32_t at = term.span.start; at < term.span.stop; ++at) positions_[at].forced = &term;
      if (term.demand >= Demand::kOnce) once_.insert(term.ids.begin(), term.ids.end());
    }
    int32_t ordered = -1, wall = -1;
    for (int32_t at = 0; at < length; ++at) {
      Position& position = positions_[at];
      const Demand demand = position.forced ? position.forced->demand : Demand::kOffered;
      position.ordered_before = ordered;
      if (demand >= Demand::kInOrder) ordered = at;
      if (demand == Demand::kWall) wall = at;
      position.last_ordered = ordered;
      position.last_wall = wall;
    }
  }

  bool empty() const { return positions_.empty(); }
  const Term* forced_at(int32_t at) const { return empty() ? nullptr : positions_[at].forced; }

  // Whether `span` may be translated as `target`. Do not call this if empty().
  bool permits(Span span, View<int32_t> target, const std::vector<bool>& is_reserved) const {
    auto is_taken = [&](int32_t word) {
      return once_.count(word) ||
             (static_cast<size_t>(word) < is_reserved.size() && is_reserved[word]);
    };
    if (span.length() == 1 && !positions_[span.start].forced)
      return std::none_of(target.begin(), target.end(), is_taken);
    std::vector<int32_t> rest(target.begin(), target.end());
    auto after_ordered = rest.begin();
    for (int32_t at = span.start; at < span.stop; ++at) {
      const Term* term = positions_[at].forced;
      if (!term) continue;
      if (term->span.start < span.start || term->span.stop > span.stop) return false;
      const auto& ids = term->ids;
      const bool ordered = term->demand >= Demand::kInOrder;
      const auto found =
          std::search(ordered ? after_ordered : rest.begin(), rest.end(), ids.begin(), ids.end());
      if (found == rest.end()) return false;
      std::fill_n(found, ids.size(), kClaimed);
      if (ordered) after_ordered = found;
      at = term->span.stop - 1;
    }
    return std::none_of(rest.begin(), rest.end(), is_taken);
  }

  // Whether `span` may be translated next. A span at the first gap always may, so a search never
  // reaches a dead end.
  bool is_due(const Coverage& coverage, Span span) const {
    if (empty()) return true;
    const Position &first = positions_[span.start], &last = positions_[span.stop - 1];
    if (coverage.first_gap < std::min(span.start, last.last_wall + 1)) return false;
    return last.last_ordered < span.start || coverage.has(first.ordered_before);
  }

  // Whether the translations of two neighbouring spans may change places.
  bool may_swap(Span left, Span right) const {
    if (empty()) return true;
    const Position &left_end = positions_[left.stop - 1], &right_end = positions_[right.stop - 1];
    return right_end.last_wall < left.start &&
           (left_end.last_ordered < left.start || right_end.last_ordered < right.start);
  }

 private:
  static constexpr int32_t kClaimed = -1;

  struct Position {
    const Term* forced = nullptr;
    int32_t ordered_before = -1, last_ordered = -1, last_wall = -1;
  };

  std::vector<Position> positions_;
  std::unordered_set<int32_t> once_;
};

}  // namespace smt
