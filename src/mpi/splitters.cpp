// Finds a sort's splitters by sampling, in rounds.
//
// Elements are ordered by key, then rank, then index. So no two are equal, and a cut may fall within a run of equal
// keys. For each cut, each rank keeps the window of its shard in which that may still lie. A round draws samples from
// the windows, learns where each lies in the sorted whole, and narrows the windows to the two around the target.
#include <sluice/mpi/splitters.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace sluice::mpi_detail {
namespace {

/// Each round then leaves about a sixteenth. More would save few rounds, and the traffic grows with the ranks.
constexpr index_t samples_per_cut = 32;

struct window {
  index_t target;
  index_t first;
  index_t last;
};

struct sample {
  window* within;
  bool is_mine;
};

class splitter_search {
public:
  splitter_search(team& ranks, const sorted_shard& shard, std::span<const index_t> targets)
      : ranks_(ranks), shard_(shard) {
    for (const index_t target : targets.subspan(1, targets.size() - 2)) {
      windows_.push_back({target, target == targets.back() ? shard.size : 0, target == 0 ? 0 : shard.size});
    }
  }

  /// Each sample leaves its window, so this ends whatever the comparison does.
  std::vector<index_t> cuts() {
    while (draw_samples()) {
      narrow_windows();
    }
    std::vector<index_t> found{0};
    std::ranges::transform(windows_, std::back_inserter(found), &window::first);
    found.push_back(shard_.size);
    return found;
  }

private:
  /// Takes each cut's windows end to end, and draws one element from each of some equal parts. All ranks draw the same.
  bool draw_samples() {
    std::vector<index_t> totals;
    std::ranges::transform(windows_, std::back_inserter(totals), [](window w) { return w.last - w.first; });
    std::vector<index_t> earlier = totals;
    ranks_.add_up(totals);
    ranks_.add_up_earlier(earlier);

    samples_.clear();
    probes_.clear();
    for (std::size_t cut = 0; cut < windows_.size(); ++cut) {
      window& open = windows_[cut];
      const index_t parts = std::min(samples_per_cut, totals[cut]);
      for (index_t part = 0, start = 0; part < parts; ++part) {
        const index_t length = (totals[cut] - start) / (parts - part);
        const index_t index = open.first + start + static_cast<index_t>(engine_() % length) - earlier[cut];
        const bool is_mine = index >= open.first && index < open.last;
        samples_.push_back({&open, is_mine});
        probes_.push_back(is_mine ? probe{index, index, false} : probe{open.first, open.last, index >= open.last});
        start += length;
      }
    }
    return !samples_.empty();
  }

  /// Each key comes from one rank, and the others give zeros. So adding them up changes no byte.
  std::vector<index_t> share_keys() {
    std::vector<index_t> indices;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      if (samples_[i].is_mine) {
        indices.push_back(probes_[i].first);
      }
    }
    const std::size_t bytes = shard_.key_bytes;
    std::vector<std::byte> mine(indices.size() * bytes);
    shard_.read(indices, mine.data());

    std::vector<index_t> words(((samples_.size() * bytes) + sizeof(index_t) - 1) / sizeof(index_t));
    for (std::size_t i = 0, taken = 0; i < samples_.size(); ++i) {
      if (samples_[i].is_mine) {
        std::memcpy(reinterpret_cast<std::byte*>(words.data()) + (i * bytes), &mine[bytes * taken++], bytes);
      }
    }
    ranks_.add_up(words);
    return words;
  }

  void narrow_windows() {
    std::vector<index_t> here(samples_.size());
    shard_.search(probes_, share_keys().data(), here.data());
    std::vector<index_t> in_whole = here;
    ranks_.add_up(in_whole);
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      window& open = *samples_[i].within;
      if (in_whole[i] <= open.target) {
        const bool is_passed = samples_[i].is_mine && in_whole[i] < open.target;
        open.first = std::clamp(here[i] + (is_passed ? 1 : 0), open.first, open.last);
      }
      if (in_whole[i] >= open.target) {
        open.last = std::clamp(here[i], open.first, open.last);
      }
    }
  }

  team& ranks_;
  const sorted_shard& shard_;
  std::vector<window> windows_;
  std::vector<sample> samples_;
  std::vector<probe> probes_;
  std::mt19937_64 engine_; ///< The cuts do not depend on what it draws, only the number of rounds.
};

} // namespace

redistribution find_splitters(team& ranks, const sorted_shard& shard, std::span<const index_t> targets) {
  redistribution plan{splitter_search(ranks, shard, targets).cuts(), std::vector<index_t>(targets.size())};
  std::adjacent_difference(plan.sent.begin(), plan.sent.end(), plan.received.begin());
  ranks.transpose(std::span(plan.received).subspan(1));
  std::partial_sum(plan.received.begin(), plan.received.end(), plan.received.begin());
  if (!std::ranges::is_sorted(plan.sent) || plan.received.back() != targets[ranks.rank() + 1] - targets[ranks.rank()]) {
    throw error(detail::message("across", "sort's comparison is no strict weak order, or differs between ranks"));
  }
  return plan;
}

} // namespace sluice::mpi_detail
