#include "chart/chart.h"

#include <cmath>

namespace smt {
namespace {

// A very long line gets a narrower beam, so that its chart holds about this many candidates.
constexpr size_t kMostCandidates = 2'000'000;
// The cell of the whole sentence tries this many times more joins, to give n-best lists variety.
constexpr size_t kGoalBreadth = 4;
// Out of context, an LM underrates words such as "he", which mostly start a sentence. An item's
// rank therefore includes this share of what the item would gain there.
constexpr float kShareOfStart = 0.6f;

}  // namespace

CellLimits::CellLimits(const System& system, const ChartSettings& settings, size_t cell_count) {
  if (system.settings.beam == 0) return;
  const size_t breadth = settings.has_join_plugins ? system.settings.proposals : 1;
  const size_t affordable = kMostCandidates / std::max<size_t>(cell_count * breadth, 1);
  beam = std::min(system.settings.beam, std::max<size_t>(affordable, 1));
  proposals = breadth * beam;
  margin = system.settings.score_scale * (0.35f + 0.15f * std::log2(beam + 1.0f));
}

Chart::Chart(const System& system, const SentenceOptions& options, const ChartSettings& settings,
             int64_t first_node)
    : options_(options),
      grammar_(options, settings.span_limit),
      seams_(system),
      texts_(system, options, settings.lm_order),
      limits_(system, settings, grammar_.cell_count()),
      has_join_plugins_(settings.has_join_plugins),
      first_node_(first_node),
      cells_(grammar_.cell_count()) {}

void Chart::propose() {
  grammar_.for_each_span(width_ + 1, [&](Span span) {
    const size_t begin = candidates_.size();
    propose_phrases(span);
    float best = kImpossible;
    for (size_t at = begin; at < candidates_.size(); ++at)
      best = std::max(best, candidates_[at].rank);
    propose_joins(span, best);
    open_cells_.push_back({span, candidates_.size()});
  });
}

void Chart::commit() {
  ChartCandidate* first = candidates_.data();
  for (const auto& [span, end] : open_cells_) {
    ChartCandidate* last = candidates_.data() + end;
    if (grammar_.is_whole(span))
      forest_.add_goal(first, last);
    else
      sort_into_roles(span, forest_.add_cell(first, last, limits_.beam, limits_.margin));
    first = last;
  }
  width_of_item_.resize(forest_.items.size(), ++width_);
  open_cells_.clear();
  candidates_.clear();
}

int32_t Chart::middle_of(const ChartCandidate& join, Span span) const {
  const bool inverted = join.outline.rule == Rule::kInverted;
  return span.start + width_of_item_[inverted ? join.edge.second : join.edge.first];
}

void Chart::propose_phrases(Span span) {
  const OptionRange phrases = grammar_.phrases_of(span);
  for (uint32_t at = phrases.begin; at < phrases.end; ++at) {
    const Option& option = options_[at];
    ChartCandidate candidate{{texts_.of(option), at, at, Rule::kPhrase},
                             {at, kNoItem, option.isolated},
                             0,
                             first_node_ + option.id};
    if (grammar_.starts_sentence(span)) start_sentence(candidate.outline, candidate.edge.score);
    rank(span, candidate);
    candidates_.push_back(candidate);
  }
}

// `best` is the highest rank among the span's phrases.
void Chart::propose_joins(Span span, float best) {
  grids_.clear();
  visits_.clear();
  frontier_.clear();
  grammar_.for_each_split(span, [&](const Split& split) {
    const ItemRange firsts = cells_[grammar_.cell_of(split.first)].role(split.is_inverted(), false);
    const ItemRange seconds =
        cells_[grammar_.cell_of(split.second)].role(split.is_inverted(), true);
    if (firsts.begin == firsts.end || seconds.begin == seconds.end) return;
    grids_.push_back({split, firsts, seconds});
    visit(span, grids_.size() - 1, firsts.begin, seconds.begin);
  });
  const bool is_whole = grammar_.is_whole(span);
  const size_t breadth = is_whole ? kGoalBreadth : 1;
  for (size_t taken = 0; !frontier_.empty() && taken / breadth < limits_.proposals; ++taken) {
    best = std::max(best, frontier_.front().first);
    if (!is_whole && frontier_.front().first < best - limits_.margin) break;
    std::pop_heap(frontier_.begin(), frontier_.end());
    const auto [candidate, grid, first, second] = visits_[frontier_.back().second];
    frontier_.pop_back();
    candidates_.push_back(candidate);
    // Only the first column leads to the next row, so no place is visited twice.
    if (second + 1 < grids_[grid].seconds.end) visit(span, grid, first, second + 1);
    if (second == grids_[grid].seconds.begin && first + 1 < grids_[grid].firsts.end)
      visit(span, grid, first + 1, second);
  }
  // A plugin may favour a split that the standard features neglect, so it sees every corner. The
  // corners were visited first.
  if (!has_join_plugins_) return;
  for (const auto& [rank, number] : frontier_)
    if (number < grids_.size()) candidates_.push_back(visits_[number].candidate);
}

void Chart::visit(Span span, uint32_t grid, uint32_t first, uint32_t second) {
  const Split& split = grids_[grid].split;
  const Edge parts{parts_[first].item, parts_[second].item, 0};
  const Item &head = forest_.items[parts.first], &tail = forest_.items[parts.second];
  ChartCandidate candidate{head.outline, parts, 0};
  Outline& outline = candidate.outline;
  float& score = candidate.edge.score;
  score = head.score + tail.score +
          seams_.between(options_[outline.last_option], options_[tail.outline.first_option], split);
  if (grammar_.starts_sentence(span) && !grammar_.starts_sentence(split.first))
    start_sentence(outline, score);
  score += texts_.append(outline.text, tail.outline.text);
  outline.last_option = tail.outline.last_option;
  outline.rule = split.rule;
  rank(span, candidate);
  frontier_.emplace_back(candidate.rank, visits_.size());
  std::push_heap(frontier_.begin(), frontier_.end());
  visits_.push_back({candidate, grid, first, second});
}

void Chart::start_sentence(Outline& outline, float& score) {
  const TargetText words = std::exchange(outline.text, texts_.sentence_start());
  score += texts_.append(outline.text, words) + seams_.at_start(options_[outline.first_option]);
  // The first phrase matters no longer, and would only keep items from recombining.
  outline.first_option = 0;
}

void Chart::rank(Span span, ChartCandidate& candidate) {
  const Outline& outline = candidate.outline;
  if (grammar_.is_whole(span)) {
    candidate.rank = candidate.edge.score += texts_.score_of_end(outline.text);
    return;
  }
  candidate.rank = candidate.edge.score + expected_before(span, outline) +
                   seams_.expected_leaving(options_[outline.last_option], span, options_.length());
}

float Chart::expected_before(Span span, const Outline& outline) const {
  if (grammar_.starts_sentence(span)) return 0;
  return seams_.expected_entering(options_[outline.first_option], span, options_.length()) +
         kShareOfStart * texts_.gain_at_start(outline.text);
}

void Chart::sort_into_roles(Span span, ItemRange items) {
  const int32_t length = options_.length();
  auto estimate = [&](const Item& item, bool inverted, bool is_second) {
    const Option& last = options_[item.outline.last_option];
    if (!is_second)
      return expected_before(span, item.outline) + seams_.leaving(last, span, inverted);
    return seams_.entering(options_[item.outline.first_option], span, inverted) +
           seams_.expected_leaving(last, span, length);
  };
  for (const Rule rule : {Rule::kStraight, Rule::kInverted})
    for (const bool is_second : {false, true}) {
      const bool inverted = rule == Rule::kInverted, is_left = inverted == is_second;
      if (is_left ? span.stop == length : span.start == 0) continue;
      const uint32_t begin = parts_.size();
      for (uint32_t at = items.begin; at < items.end; ++at)
        if (const Item& item = forest_.items[at]; !is_second || item.outline.rule != rule)
          parts_.push_back({item.score + estimate(item, inverted, is_second), at});
      std::sort(parts_.begin() + begin, parts_.end(), [](const Part& a, const Part& b) {
        return a.estimate != b.estimate ? a.estimate > b.estimate : a.item < b.item;
      });
      cells_[grammar_.cell_of(span)].role(inverted, is_second) = {
          begin, static_cast<uint32_t>(parts_.size())};
    }
}

}  // namespace smt
