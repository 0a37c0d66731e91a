#include "chart/charts.h"

#include "chart/best_trees.h"
#include "chart/forced_chart.h"

namespace smt {

Chart& Charts::chart_of(size_t sentence) {
  std::optional<Chart>& chart = charts_[sentence];
  if (chart) return *chart;
  SentenceOptions& options = batch_.options_of(sentence);
  options.rank();
  return chart.emplace(batch_.system(), options, settings_, batch_.first_option_of(sentence));
}

template <class Spell>
void Charts::keep_trees(size_t sentence, const Forest& forest, Spell spell, size_t count) {
  for (const Tree& tree : BestTrees(forest, spell).take(count))
    batch_.keep(sentence, tree.options, tree.score);
}

Results Charts::search(size_t count) {
  batch_.for_each_number([&](size_t sentence) {
    Chart& chart = chart_of(sentence);
    while (!chart.finished()) {
      chart.propose();
      chart.commit();
    }
    const SentenceOptions& options = batch_.options_of(sentence);
    auto spell = [&](uint32_t option) {
      Spelling spelling;
      for (const int32_t word : batch_.target_of(sentence, options[option]))
        spelling = spelling.then(Spelling::of(word));
      return spelling;
    };
    if (options.length() == 0)
      batch_.keep(sentence, {}, 0);
    else
      keep_trees(sentence, chart.forest(), spell, count);
    charts_[sentence].reset();
    batch_.free_options(sentence);
  });
  return batch_.gather();
}

Results Charts::force(const std::vector<std::vector<std::string>>& translations, size_t count) {
  std::vector<std::vector<int32_t>> ids;
  for (const auto& words : translations) ids.push_back(batch_.target_ids(words));
  batch_.for_each_number([&](size_t sentence) {
    const GivenTranslation given(std::move(ids.at(sentence)));
    const SentenceOptions& options = batch_.options_of(sentence, &given);
    ForcedChart chart(batch_.system(), options, settings_, given,
                      [&](const Option& option) { return batch_.target_of(sentence, option); });
    if (options.length() == 0 && given.length() == 0) batch_.keep(sentence, {}, 0);
    if (chart.run()) keep_trees(sentence, chart.forest(), Spelling::of, count);
    batch_.free_options(sentence);
  });
  return batch_.gather();
}

ProposedJoins Charts::propose() {
  batch_.for_each_number([&](size_t sentence) {
    if (Chart& chart = chart_of(sentence); !chart.finished()) chart.propose();
  });
  ProposedJoins joins;
  for (size_t sentence = 0; sentence < charts_.size(); ++sentence) {
    Chart& chart = *charts_[sentence];
    first_proposals_[sentence] = joins.first.size();
    size_t at = 0;
    for (const auto& [span, end] : chart.open_cells())
      for (; at < end; ++at) {
        ChartCandidate& candidate = chart.candidates()[at];
        if (candidate.edge.is_phrase()) continue;
        candidate.node = node_count_++;
        joins.first.push_back(chart.forest().items[candidate.edge.first].node);
        joins.second.push_back(chart.forest().items[candidate.edge.second].node);
        joins.inverted.push_back(candidate.outline.rule == Rule::kInverted);
        joins.sentence.push_back(sentence);
        joins.start.push_back(span.start);
        joins.middle.push_back(chart.middle_of(candidate, span));
        joins.stop.push_back(span.stop);
      }
  }
  proposal_count_ = joins.first.size();
  return joins;
}

void Charts::commit(View<float> scores, View<uint64_t> keys) {
  if (scores.size != proposal_count_ || keys.size != proposal_count_)
    throw std::invalid_argument("expected one score and one key for each proposal");
  batch_.for_each_number([&](size_t sentence) {
    Chart& chart = charts_[sentence].value();
    if (chart.finished()) return;
    size_t proposal = first_proposals_[sentence];
    for (ChartCandidate& candidate : chart.candidates()) {
      if (candidate.edge.is_phrase()) continue;
      candidate.edge.score += scores[proposal];
      candidate.rank += scores[proposal];
      candidate.plugin_key = keys[proposal++];
    }
    chart.commit();
  });
}

}  // namespace smt
