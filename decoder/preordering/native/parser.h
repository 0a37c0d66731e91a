// Finding the best orders of a sentence of any length, under the marks of its words.
#pragma once

#include <cmath>

#include "best_orders.h"
#include "common/views.h"
#include "network.h"

namespace smt {

// decoder/preordering/parser.py explains each mark.
enum Mark : uint8_t { kTiedToNext = 1, kInOrder = 2, kWall = 4, kPause = 8 };

// Parsing takes cubic time, so a longer sentence is cut into pieces, which keep their order.
constexpr int kLongestPiece = 80;

class Parser {
 public:
  explicit Parser(const Row* weights) : weights_(weights) {}

  // The network was trained without walls, and its best tree among those that obey them is often
  // poor. So the sentence is parsed freely, and each word then goes back between its two walls.
  std::vector<Order> orders(View<Token> tokens, const uint8_t* marks, size_t count, float margin) {
    const std::vector<int> rooms = rooms_of(marks, tokens.size);
    std::vector<int32_t> shown, hidden;
    std::vector<Token> shown_tokens;
    std::vector<uint8_t> shown_marks;
    for (size_t word = 0; word < tokens.size; ++word) {
      const bool is_wall = rooms[word] % 2;
      // A tag that the corpus never had would only be mistaken for a rare word.
      if (is_wall && tokens[word].word == kUnknown) {
        hidden.push_back(word);
        continue;
      }
      shown.push_back(word);
      shown_tokens.push_back(tokens[word]);
      shown_marks.push_back(is_wall ? marks[word] & kPause : marks[word]);
    }
    std::vector<Order> orders;
    for (Order& order : free_orders(shown_tokens, shown_marks.data(), count, margin)) {
      auto& positions = order.positions;
      for (int32_t& position : positions) position = shown[position];
      positions.insert(positions.end(), hidden.begin(), hidden.end());
      std::stable_sort(positions.begin(), positions.end(),
                       [&](int first, int second) { return rooms[first] < rooms[second]; });
      auto is_same = [&](const Order& other) { return other.positions == positions; };
      if (std::none_of(orders.begin(), orders.end(), is_same)) orders.push_back(std::move(order));
    }
    return orders;
  }

  // Whether a score was not a number, which only damaged weights can cause.
  bool met_damage() const { return met_damage_; }

 private:
  // Walls get rising odd numbers, and the words between them even ones. Words that are tied to a
  // wall count as walls.
  static std::vector<int> rooms_of(const uint8_t* marks, int length) {
    std::vector<int> rooms;
    for (int start = 0, stop = 1, walls = 0; start < length; start = stop++) {
      while (stop < length && marks[stop - 1] & kTiedToNext) ++stop;
      const bool is_wall =
          std::any_of(marks + start, marks + stop, [](uint8_t mark) { return mark & kWall; });
      for (int word = start; word < stop; ++word, walls += is_wall)
        rooms.push_back(2 * walls + is_wall);
    }
    return rooms;
  }

  // A sentence that is cut into pieces gets only one order.
  std::vector<Order> free_orders(const std::vector<Token>& tokens, const uint8_t* marks,
                                 size_t count, float margin) {
    const int length = tokens.size();
    if (length > 0 && length <= kLongestPiece)
      return of_piece(tokens.data(), marks, 0, length, count, margin);
    Order whole{{}, 0};
    for (int start = 0, stop; start < length; start = stop) {
      stop = length - start <= kLongestPiece ? length : end_of_piece(marks, start);
      const auto best = of_piece(tokens.data(), marks, start, stop, 1, margin);
      for (const int32_t position : best[0].positions) whole.positions.push_back(start + position);
    }
    return {whole};
  }

  static int end_of_piece(const uint8_t* marks, int start) {
    for (int stop = start + kLongestPiece; stop > start + kLongestPiece / 4; --stop)
      if (marks[stop - 1] & kPause) return stop;
    return start + kLongestPiece;
  }

  std::vector<Order> of_piece(const Token* tokens, const uint8_t* marks, int start, int stop,
                              size_t count, float margin) {
    chart_.lay_out(stop - start);
    scores_ = network_.score(weights_, chart_, tokens + start);
    for (const ByKind& score : scores_) met_damage_ |= !std::isfinite(score[0] + score[1]);
    forbid_inversions(marks + start, start > 0 && marks[start - 1] & kTiedToNext);
    return best_.find(chart_, scores_, count, margin);
  }

  void forbid_inversions(const uint8_t* marks, bool starts_tied) {
    auto is_tied = [&](int gap) { return gap ? marks[gap - 1] & kTiedToNext : starts_tied; };
    std::array<int, kLongestPiece + 1> ordered{};  // How many such words stand before each gap.
    for (int word = 0; word < chart_.length; ++word)
      ordered[word + 1] = ordered[word] + bool(marks[word] & kInOrder);
    for (const Span& span : chart_.spans) {
      const auto [start, stop, first_join] = span;
      const bool is_fixed = is_tied(start) || is_tied(stop);
      for (int split = start + 1; split < stop; ++split)
        if (is_fixed || is_tied(split) ||
            (ordered[start] < ordered[split] && ordered[split] < ordered[stop]))
          scores_[span.join(split)][kInverted] = kForbidden;
    }
  }

  const Row* weights_;
  Chart chart_;
  Network network_;
  BestOrders best_;
  std::vector<ByKind> scores_;
  bool met_damage_ = false;
};

}  // namespace smt
