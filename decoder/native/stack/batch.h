// Sentences that are searched together. This is the entry point of the native search.
//
// A Batch collects each sentence's options, runs a Search or a ForcedSearch for it on some thread,
// and gathers the best paths into flat arrays for Python. Its methods are called in one of three
// orders:
//
//   Without plugins:        search()
//   Forced:                 force()
//   With plugins:           collect_options(), add_plugin_scores(), and then search() if no
//                           plugin has states. Otherwise propose() and commit() in turn, once for
//                           each word of the longest sentence, and finally results().
#pragma once

#include <functional>
#include <optional>

#include "common/text_fields.h"
#include "stack/search.h"

namespace smt {

// Target words are numbered within the batch; see Batch::target_words().
struct OptionArrays {
  std::vector<int32_t> sentence, start, stop;
  std::vector<uint8_t> copied, improvised;
  std::vector<int64_t> entry;  // Negative for an option that is not from the table.
  RaggedVector<> target, source_links, target_links;
};

// Options and arcs are numbered across the batch. Arcs are numbered as they are proposed, after
// one number for the root of each sentence.
struct Proposals {
  std::vector<int64_t> parent_arc, option;
  std::vector<uint8_t> is_final;
};

struct Results {
  std::vector<int64_t> list_offsets{0};
  std::vector<double> totals, standard_values;
  RaggedVector<int64_t> options;
  // After a search with plugins, the arc that took each of options.values.
  std::vector<int64_t> arcs;
};

class Batch {
 public:
  Batch(const System& system, TranslationCache& cache,
        std::vector<std::vector<std::string>> sentences, std::vector<std::vector<Term>> terms,
        std::vector<Hints> hints, int threads);

  // Runs the whole search, and returns the `count` best translations of each sentence.
  Results search(size_t count);

  // The `count` best derivations of a given translation of each sentence; perhaps none. Their
  // totals leave out the LMs and the word penalty.
  Results force(const std::vector<std::vector<std::string>>& translations, size_t count);

  // Returns the number of options in the batch. Sentences that have their options keep them.
  size_t collect_options();
  // Collects the options that a forced search would have.
  void collect_fitting(const std::vector<std::vector<std::string>>& translations);
  std::vector<float> option_scores() const;  // Weighted, and out of context.
  void add_plugin_scores(View<float> exact, View<float> estimates);
  Proposals propose();
  std::vector<float> proposal_values();  // The standard features of each proposed step.
  void commit(View<float> scores, View<uint64_t> keys);
  std::vector<int64_t> live_arcs() const;
  Results results(size_t count);

  OptionArrays describe(View<int64_t> options);
  std::vector<std::string_view> target_words() const;

  // The methods below let another search (chart/charts.h) work on the batch's sentences.

  const System& system() const { return system_; }
  size_t size() const { return sentences_.size(); }
  size_t option_count() const { return option_count_; }
  size_t first_option_of(size_t sentence) const { return sentences_[sentence].first_option; }
  // Calls work(sentence) for every sentence, on the batch's threads.
  void for_each_number(const std::function<void(size_t)>& work);
  std::vector<int32_t> target_ids(const std::vector<std::string>& words);
  // Collects the sentence's options, unless it has them.
  SentenceOptions& options_of(size_t sentence, const GivenTranslation* given = nullptr);
  void free_options(size_t sentence) { sentences_[sentence].options.reset(); }
  View<int32_t> target_of(size_t sentence, const Option& option) const {
    return target_of(sentences_[sentence], option);
  }
  // Adds a derivation to the sentence's list. `options` are places in options_of(sentence).
  void keep(size_t sentence, const std::vector<uint32_t>& options, float total);
  Results gather();

 private:
  // The part of an option that is kept after the search, so that describe() can still report it.
  struct Choice {
    Span span;
    int64_t entry;
  };
  struct Sentence {
    std::vector<std::string> words;
    std::vector<int32_t> copy_ids;  // The target id of each word, were it copied.
    std::vector<Term> terms;
    Hints hints;
    std::optional<SentenceOptions> options;
    std::vector<Choice> choices;
    std::optional<Search> search;
    std::vector<int64_t> arc_numbers;
    size_t first_option = 0, first_proposal = 0;
    Results results;
  };

  template <class Work>
  void for_each_sentence(Work work);
  void collect(Sentence& sentence, const GivenTranslation* given = nullptr);
  void start_search(Sentence& sentence);
  void finish(Sentence& sentence, size_t count);
  template <class Spell>
  void keep_paths(Sentence& sentence, const Lattice& lattice, Spell spell, size_t count);
  void number_options();
  static View<int32_t> target_of(const Sentence& sentence, const Option& option);
  static View<int32_t> target_outside_table(const Sentence& sentence, Span span, int64_t entry);
  int64_t number_of(size_t sentence, uint32_t node) const;

  const System& system_;
  TranslationCache& cache_;
  int threads_;
  std::vector<Sentence> sentences_;
  std::vector<size_t> longest_first_;
  std::vector<Workspace> workspaces_;
  WordInterner unknown_words_;  // Their target ids follow those of the table.
  IndexMap batch_word_ids_;
  std::vector<int32_t> batch_words_;
  size_t option_count_ = 0, arc_count_ = 0, proposal_count_ = 0;
};

}  // namespace smt
