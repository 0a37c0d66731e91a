#include "stack/batch.h"

#include "common/parallel.h"
#include "scoring/feature_values.h"
#include "stack/best_paths.h"
#include "stack/forced_search.h"

namespace smt {

Batch::Batch(const System& system, TranslationCache& cache,
             std::vector<std::vector<std::string>> sentences, std::vector<std::vector<Term>> terms,
             std::vector<Hints> hints, int threads)
    : system_(system),
      cache_(cache),
      threads_(std::clamp<int>(sentences.size(), 1, threads)),
      sentences_(sentences.size()),
      longest_first_(sentences.size()),
      workspaces_(threads_, Workspace(system)),
      arc_count_(sentences.size()) {
  cache.trim();
  for (size_t at = 0; at < sentences.size(); ++at) {
    Sentence& sentence = sentences_[at];
    sentence.words = std::move(sentences[at]);
    sentence.copy_ids = target_ids(sentence.words);
    sentence.terms = std::move(terms.at(at));
    spell_out_stretches(sentence.terms);
    check_terms(sentence.terms, sentence.words.size());
    for (Term& term : sentence.terms) term.ids = target_ids(term.words);
    if (system.columns.hints == system.columns.count) continue;
    Hints& hinted = sentence.hints = std::move(hints.at(at));
    hinted.check(sentence.words.size());
    hinted.ids = target_ids(hinted.words);
    for (int32_t word : hinted.phrase_words) hinted.phrase_ids.push_back(hinted.ids[word]);
  }
  // Long sentences go first, so that no thread is left alone with one at the end.
  std::iota(longest_first_.begin(), longest_first_.end(), 0);
  std::stable_sort(longest_first_.begin(), longest_first_.end(), [&](size_t a, size_t b) {
    return sentences_[a].words.size() > sentences_[b].words.size();
  });
}

std::vector<int32_t> Batch::target_ids(const std::vector<std::string>& words) {
  const Vocabulary& known = system_.table.target_vocabulary;
  std::vector<int32_t> ids;
  for (const auto& word : words) {
    const int32_t id = known.find(word);
    ids.push_back(id != Vocabulary::kMissing ? id : known.size() + unknown_words_.intern(word));
  }
  return ids;
}

template <class Work>
void Batch::for_each_sentence(Work work) {
  parallel_for(sentences_.size(), threads_, [&](size_t at, int worker) {
    work(sentences_[longest_first_[at]], workspaces_[worker]);
  });
}

void Batch::for_each_number(const std::function<void(size_t)>& work) {
  for_each_sentence([&](Sentence& sentence, Workspace&) { work(&sentence - sentences_.data()); });
}

SentenceOptions& Batch::options_of(size_t sentence, const GivenTranslation* given) {
  collect(sentences_[sentence], given);
  return *sentences_[sentence].options;
}

void Batch::collect(Sentence& sentence, const GivenTranslation* given) {
  if (sentence.options) return;
  sentence.options.emplace(system_, cache_, sentence.words, sentence.terms, sentence.hints, given);
  sentence.choices.reserve(sentence.options->all().size());
  for (const Option& option : sentence.options->all())
    sentence.choices.push_back({option.span, option.entry});
}

void Batch::start_search(Sentence& sentence) {
  if (sentence.search) return;
  collect(sentence);
  sentence.options->rank();
  sentence.search.emplace(system_, *sentence.options);
}

void Batch::number_options() {
  option_count_ = 0;
  for (Sentence& sentence : sentences_) {
    sentence.first_option = option_count_;
    option_count_ += sentence.choices.size();
  }
}

Results Batch::search(size_t count) {
  for_each_sentence([&](Sentence& sentence, Workspace& work) {
    start_search(sentence);
    while (!sentence.search->finished()) sentence.search->advance(work);
    finish(sentence, count);
  });
  return gather();
}

Results Batch::force(const std::vector<std::vector<std::string>>& translations, size_t count) {
  std::vector<std::vector<int32_t>> ids;
  for (const auto& words : translations) ids.push_back(target_ids(words));
  for_each_sentence([&](Sentence& sentence, Workspace&) {
    const GivenTranslation given(std::move(ids.at(&sentence - sentences_.data())));
    collect(sentence, &given);
    ForcedSearch search(
        system_, *sentence.options, given,
        [&](const Option& option) { return target_of(sentence, option); }, count == 1);
    auto spell = [](uint64_t hash, const Option& option) { return hash_more(hash, option.id); };
    if (search.run()) keep_paths(sentence, search.lattice(), spell, count);
    sentence.options.reset();
  });
  return gather();
}

size_t Batch::collect_options() {
  for_each_sentence([&](Sentence& sentence, Workspace&) { collect(sentence); });
  number_options();
  return option_count_;
}

void Batch::collect_fitting(const std::vector<std::vector<std::string>>& translations) {
  for (size_t at = 0; at < sentences_.size(); ++at) {
    const GivenTranslation given(target_ids(translations.at(at)));
    collect(sentences_[at], &given);
  }
}

std::vector<float> Batch::option_scores() const {
  std::vector<float> scores;
  for (const Sentence& sentence : sentences_)
    for (const Option& option : sentence.options.value().all()) scores.push_back(option.isolated);
  return scores;
}

void Batch::add_plugin_scores(View<float> exact, View<float> estimates) {
  if (exact.size != option_count_ || estimates.size != option_count_)
    throw std::invalid_argument("expected one score for each option");
  for (Sentence& sentence : sentences_)
    sentence.options->add_plugin_scores(exact.data + sentence.first_option,
                                        estimates.data + sentence.first_option);
}

int64_t Batch::number_of(size_t sentence, uint32_t node) const {
  if (node == Lattice::kRoot) return sentence;
  const Sentence& searched = sentences_[sentence];
  return searched.arc_numbers[searched.search->lattice().nodes[node].best_arc];
}

Proposals Batch::propose() {
  for_each_sentence([&](Sentence& sentence, Workspace& work) {
    start_search(sentence);
    if (!sentence.search->finished()) sentence.search->propose(work);
  });
  Proposals proposals;
  for (size_t at = 0; at < sentences_.size(); ++at) {
    Sentence& sentence = sentences_[at];
    sentence.first_proposal = proposals.option.size();
    for (const Candidate& candidate : sentence.search->candidates()) {
      proposals.parent_arc.push_back(number_of(at, candidate.arc.parent));
      proposals.option.push_back(sentence.first_option +
                                 (*sentence.options)[candidate.arc.option].id);
      proposals.is_final.push_back(sentence.search->next_is_final());
      sentence.arc_numbers.push_back(arc_count_++);
    }
  }
  proposal_count_ = proposals.option.size();
  return proposals;
}

std::vector<float> Batch::proposal_values() {
  const size_t width = system_.columns.count;
  std::vector<float> values(proposal_count_ * width);
  for_each_sentence([&](Sentence& sentence, Workspace&) {
    sentence.search->add_candidate_values(values.data() + sentence.first_proposal * width);
  });
  return values;
}

void Batch::commit(View<float> scores, View<uint64_t> keys) {
  if (scores.size != proposal_count_ || keys.size != proposal_count_)
    throw std::invalid_argument("expected one score and one key for each proposal");
  for_each_sentence([&](Sentence& sentence, Workspace& work) {
    if (!sentence.search->finished())
      sentence.search->commit(work, scores.data + sentence.first_proposal,
                              keys.data + sentence.first_proposal);
  });
}

std::vector<int64_t> Batch::live_arcs() const {
  std::vector<int64_t> numbers;
  for (size_t at = 0; at < sentences_.size(); ++at) {
    const Search& search = *sentences_[at].search;
    for (uint32_t node = search.first_live_node(); node < search.lattice().nodes.size(); ++node)
      numbers.push_back(number_of(at, node));
  }
  return numbers;
}

Results Batch::results(size_t count) {
  for_each_sentence([&](Sentence& sentence, Workspace&) {
    start_search(sentence);  // An empty sentence may have seen no proposals.
    finish(sentence, count);
  });
  return gather();
}

View<int32_t> Batch::target_of(const Sentence& sentence, const Option& option) {
  return option.in_table() ? option.table_target()
                           : target_outside_table(sentence, option.span, option.entry);
}

View<int32_t> Batch::target_outside_table(const Sentence& sentence, Span span, int64_t entry) {
  if (entry == Translation::kCopied) return {&sentence.copy_ids[span.start], 1};
  if (entry <= Translation::kFirstHint)
    return sentence.hints.target_of(Translation::hint_of_entry(entry));
  const auto& ids = sentence.terms[Translation::term_of_entry(entry)].ids;
  return {ids.data(), ids.size()};
}

void Batch::finish(Sentence& sentence, size_t count) {
  auto spell = [&](uint64_t hash, const Option& option) {
    for (int32_t word : target_of(sentence, option)) hash = hash_more(hash, word);
    return hash;
  };
  keep_paths(sentence, sentence.search->lattice(), spell, count);
  sentence.search.reset();
  sentence.options.reset();
}

template <class Spell>
void Batch::keep_paths(Sentence& sentence, const Lattice& lattice, Spell spell, size_t count) {
  std::vector<uint32_t> options;
  for (const Path& path : BestPaths(lattice, *sentence.options, spell).take(count)) {
    options.clear();
    for (uint32_t arc : path.arcs) {
      options.push_back(lattice.arcs[arc].option);
      if (!sentence.arc_numbers.empty()) sentence.results.arcs.push_back(sentence.arc_numbers[arc]);
    }
    keep(&sentence - sentences_.data(), options, path.score);
  }
}

void Batch::keep(size_t sentence, const std::vector<uint32_t>& options, float total) {
  const SentenceOptions& all = *sentences_[sentence].options;
  Results& results = sentences_[sentence].results;
  std::vector<const Option*> derivation;
  derivation.reserve(options.size());
  for (const uint32_t option : options) {
    derivation.push_back(&all[option]);
    results.options.values.push_back(all[option].id);
  }
  results.options.end_row();
  results.totals.push_back(total);
  const size_t first = results.standard_values.size();
  results.standard_values.resize(first + system_.columns.count);
  add_feature_values(system_, all, derivation, &results.standard_values[first]);
}

Results Batch::gather() {
  number_options();
  Results all;
  for (Sentence& sentence : sentences_) {
    Results results = std::move(sentence.results);
    for (int64_t& option : results.options.values) option += sentence.first_option;
    all.options.append(results.options);
    all.arcs.insert(all.arcs.end(), results.arcs.begin(), results.arcs.end());
    all.totals.insert(all.totals.end(), results.totals.begin(), results.totals.end());
    all.standard_values.insert(all.standard_values.end(), results.standard_values.begin(),
                               results.standard_values.end());
    all.list_offsets.push_back(all.totals.size());
  }
  return all;
}

// `options` is in ascending order.
OptionArrays Batch::describe(View<int64_t> options) {
  OptionArrays arrays;
  EntryReader read(system_.table);
  size_t at = 0;
  for (const size_t number : options) {
    while (number >= sentences_.at(at).first_option + sentences_[at].choices.size()) ++at;
    const auto [span, entry] = sentences_[at].choices.at(number - sentences_[at].first_option);
    arrays.sentence.push_back(at);
    arrays.start.push_back(span.start);
    arrays.stop.push_back(span.stop);
    arrays.entry.push_back(entry);
    arrays.copied.push_back(entry == Translation::kCopied);
    const bool is_hinted = entry <= Translation::kFirstHint;
    arrays.improvised.push_back(entry < Translation::kCopied && !is_hinted &&
                                sentences_[at].terms[Translation::term_of_entry(entry)].demand ==
                                    Demand::kImprovised);
    const auto target =
        entry >= 0 ? read(entry).target.view() : target_outside_table(sentences_[at], span, entry);
    for (int32_t word : target) {
      const uint32_t id = batch_word_ids_.insert(word, batch_words_.size());
      if (id == batch_words_.size()) batch_words_.push_back(word);
      arrays.target.values.push_back(id);
    }
    auto link = [&](size_t source, size_t target) {
      arrays.source_links.values.push_back(source);
      arrays.target_links.values.push_back(target);
    };
    if (entry >= 0) {
      system_.table.for_each_link(read(entry), span.length(), link);
    } else if (is_hinted) {
      const auto ends = sentences_[at].hints.links_of(Translation::hint_of_entry(entry));
      for (size_t end = 0; end < ends.size; end += 2) link(ends[end], ends[end + 1]);
    } else if (target.size > 0) {
      const size_t steps = std::max<size_t>(span.length(), target.size);
      for (size_t step = 0; step < steps; ++step)
        link(step * span.length() / steps, step * target.size / steps);
    }
    for (auto* rows : {&arrays.target, &arrays.source_links, &arrays.target_links}) rows->end_row();
  }
  return arrays;
}

std::vector<std::string_view> Batch::target_words() const {
  const Vocabulary& known = system_.table.target_vocabulary;
  std::vector<std::string_view> words;
  for (const size_t id : batch_words_)
    words.push_back(id < known.size()
                        ? known[id]
                        : std::string_view(unknown_words_.words()[id - known.size()]));
  return words;
}

}  // namespace smt
