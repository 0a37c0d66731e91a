// Turns the text of an ARPA file into lists of states and transitions, for laying_out.h.
//
// Call feed() with one block of whole lines after another, and then finish().
#pragma once

#include <limits>

#include "common/prefetch.h"
#include "common/text_fields.h"
#include "lm/hashed_ngrams.h"

namespace smt {

struct CompiledNgrams {
  std::vector<std::string> words;
  size_t order;
  std::vector<NgramState> states;  // They are numbered by the length of their context.
  std::vector<NgramTransition> unigrams, transitions;
};

class ArpaCompiler {
 public:
  // `block` holds whole lines. A bad line throws std::invalid_argument, and line() gives its
  // number.
  void feed(std::string_view block) {
    for_each_line(block, [&](std::string_view line) {
      ++line_;
      split_fields(line, fields_);
      if (!fields_.empty() && !ended_) read_line();
    });
  }

  int64_t line() const { return line_; }

  CompiledNgrams finish() {
    if (!started_) throw std::invalid_argument("this is not an ARPA file: it has no \\data\\ line");
    if (!ended_) throw std::invalid_argument("the file is cut short: it has no \\end\\ line");
    for (const char* word : {"<s>", "</s>"})
      if (words_.find(word) == WordInterner::kMissing)
        throw std::invalid_argument(std::string("the model lacks the unigram ") + word);
    if (words_.find("<unk>") == WordInterner::kMissing) add_unigram("<unk>", kFloor, 0);
    return compile(link_suffixes());
  }

 private:
  static constexpr float kFloor = -100;
  static constexpr size_t kLookAhead = 16;
  // Marks a context that pruning removed from the file. Its probability is found by backing off.
  static constexpr float kImplied = std::numeric_limits<float>::infinity();

  struct Ngram {
    uint32_t context, word;
    float log_probability, backoff;
    uint32_t suffix = 0;  // The longest proper suffix that is itself listed.
    uint16_t order = 0;
    bool extended = false;
  };

  void read_line() {
    const std::string_view head = fields_[0];
    if (!started_) {
      started_ = head == "\\data\\";
    } else if (head[0] == '\\') {
      end_section();
      ended_ = head == "\\end\\";
      if (ended_
              ? order_ != announced_.size()
              : head != "\\" + std::to_string(++order_) + "-grams:" || order_ > announced_.size())
        throw std::invalid_argument("the sections do not match the counts under \\data\\");
    } else if (order_ == 0) {
      read_count();
    } else {
      read_ngram();
    }
  }

  void read_count() {
    std::string joined;
    for (auto field : fields_) joined += field;
    const std::string expected = "ngram" + std::to_string(announced_.size() + 1) + "=";
    if (joined.rfind(expected, 0) != 0)
      throw std::invalid_argument("expected 'ngram " + expected.substr(5) + "COUNT'");
    announced_.push_back(parse_number<int64_t>(std::string_view(joined).substr(expected.size())));
  }

  void end_section() {
    if (order_ > 0 && seen_ != announced_[order_ - 1])
      throw std::invalid_argument("the header announces " + std::to_string(announced_[order_ - 1]) +
                                  " " + std::to_string(order_) + "-grams but the file holds " +
                                  std::to_string(seen_));
    seen_ = 0;
    path_.clear();
  }

  void read_ngram() {
    if (fields_.size() != order_ + 1 && fields_.size() != order_ + 2)
      throw std::invalid_argument("expected a log probability, " + std::to_string(order_) +
                                  " words and perhaps a back-off weight");
    ++seen_;
    const float log_probability = std::min(parse_log(fields_[0]), 0.0f);
    const bool backs_off = fields_.size() == order_ + 2 && order_ < announced_.size();
    const float backoff = backs_off ? parse_log(fields_.back()) : 0;
    if (order_ == 1) return add_unigram(fields_[1], log_probability, backoff);
    Ngram& ngram = ngrams_[walk()];
    ngram.log_probability = log_probability;
    ngram.backoff = backoff;
  }

  static float parse_log(std::string_view field) {
    const float value = static_cast<float>(parse_number<double>(field));
    return std::isinf(value) ? kFloor : value;
  }

  void add_unigram(std::string_view word, float log_probability, float backoff) {
    Ngram& ngram = ngrams_[child(0, words_.intern(word == "<UNK>" ? "<unk>" : word))];
    ngram.log_probability = log_probability;
    ngram.backoff = backoff;
  }

  // Finds or adds the current line's n-gram, reusing the prefix it shares with the last line.
  uint32_t walk() {
    size_t shared = 0;
    while (shared < path_.size() &&
           words_.words()[ngrams_[path_[shared]].word] == fields_[shared + 1])
      ++shared;
    path_.resize(shared);
    for (size_t at = shared; at < order_; ++at) {
      const std::string_view spelling = fields_[at + 1];
      const uint32_t word = words_.find(spelling == "<UNK>" ? "<unk>" : spelling);
      if (word == WordInterner::kMissing)
        throw std::invalid_argument("'" + std::string(spelling) + "' is not among the unigrams");
      path_.push_back(child(at == 0 ? 0 : path_.back(), word));
    }
    return path_.back();
  }

  uint32_t child(uint32_t context, uint32_t word) {
    const uint32_t id = index_.insert(pack(context, word), ngrams_.size());
    if (id == ngrams_.size()) {
      const auto order = static_cast<uint16_t>(ngrams_[context].order + 1);
      ngrams_.push_back({context, word, kImplied, 0, 0, order});
      ngrams_[context].extended = true;
    }
    return id;
  }

  // Returns the n-grams from shortest to longest.
  std::vector<uint32_t> link_suffixes() {
    std::vector<uint32_t> by_order(ngrams_.size() - 1);
    std::iota(by_order.begin(), by_order.end(), 1);
    auto shorter = [&](auto a, auto b) { return ngrams_[a].order < ngrams_[b].order; };
    if (!std::is_sorted(by_order.begin(), by_order.end(), shorter))
      std::stable_sort(by_order.begin(), by_order.end(), shorter);
    for (size_t at = 0; at < by_order.size(); ++at) {
      const Ngram& later = ngrams_[by_order[std::min(at + kLookAhead, by_order.size() - 1)]];
      index_.prefetch(pack(ngrams_[later.context].suffix, later.word));
      Ngram& ngram = ngrams_[by_order[at]];
      if (ngram.order == 1) continue;
      float backoff = 0;
      uint32_t context = ngram.context;
      do {
        backoff += ngrams_[context].backoff;
        context = ngrams_[context].suffix;
      } while ((ngram.suffix = index_.find(pack(context, ngram.word))) == IndexMap::kAbsent);
      if (ngram.log_probability == kImplied)
        ngram.log_probability = backoff + ngrams_[ngram.suffix].log_probability;
    }
    index_ = IndexMap();
    return by_order;
  }

  CompiledNgrams compile(const std::vector<uint32_t>& by_order) {
    CompiledNgrams model;
    const auto rank = words_.ranks();
    model.words.resize(rank.size());
    for (size_t id = 0; id < rank.size(); ++id) model.words[rank[id]] = words_.words()[id];
    model.unigrams.resize(rank.size());
    model.order = announced_.size();
    model.transitions.reserve(by_order.size() - rank.size());
    model.states.push_back({0, 0, kEmptyContext});
    std::vector<uint32_t> state_after(ngrams_.size(), kEmptyContext);
    for (const uint32_t id : by_order) {
      const Ngram& ngram = ngrams_[id];
      state_after[id] = state_after[ngram.suffix];
      if (ngram.extended || ngram.backoff != 0) {
        model.states.push_back({0, ngram.backoff, state_after[id]});
        state_after[id] = model.states.size() - 1;
      }
      (ngram.order == 1 ? model.unigrams[rank[ngram.word]] : model.transitions.emplace_back()) = {
          state_after[ngram.context], rank[ngram.word], ngram.log_probability, state_after[id]};
    }
    ngrams_ = {};
    return model;
  }

  WordInterner words_;
  HugeVector<Ngram> ngrams_{Ngram{0, 0, 0, 0}};  // Number 0 is the empty n-gram.
  IndexMap index_;
  std::vector<int64_t> announced_;
  std::vector<std::string_view> fields_;
  std::vector<uint32_t> path_;
  size_t order_ = 0;
  int64_t line_ = 0, seen_ = 0;
  bool started_ = false, ended_ = false;
};

}  // namespace smt
