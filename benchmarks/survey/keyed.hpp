// The survey's algorithms that take keys. Each is the call, and beside it the plain loop.
#pragma once

#include "folds.hpp"

#include <sluice/algorithms/sort.hpp>

#include <map>
#include <unordered_map>

namespace survey::algorithms {

/// Each element's group, as keys.
template <class In> table<int> keys_of(In& in) {
  auto keys = in.template output<int>();
  const auto& offsets = in.groups.on_device;
  sl::upper_bound(offsets, sl::views::iota(static_cast<int>(in.size())), keys.flat());
  if (in.asked.on_host_too) {
    in.groups.loop(
        0, [&](int, std::size_t i, std::size_t group) { keys.set(i, static_cast<int>(group) + 1); },
        [](int, std::size_t /*group*/) {});
  }
  return keys;
}

template <class E, class Op, source From, class G> void scan_by_key(const request& asked) {
  using T = typename E::in;
  using Out = scanned_t<E, Op>;
  input<T, From, G> in(asked, std::max(table<Out>::element_bytes, sizeof(int)));
  auto keys = keys_of(in);
  auto out = in.template output<Out>();
  in.offer(
      [&] {
        sl::inclusive_scan_by_key(keys.flat(), Op::lifted(in.view()), out.flat(), std::equal_to<>{},
                                  Op::template combine<T>());
      },
      [&] {
        running_fold<Op, T> so_far;
        for (std::size_t i = 0; i < in.size(); ++i) {
          so_far.any = i > 0 && keys.get(i) == keys.get(i - 1);
          so_far.add(in.at(i));
          out.set(i, as<Out>(so_far.total));
        }
      },
      [&] { return out.agrees(in.size()); },
      [&] { return traffic{in.size() * sizeof(int), in.size() * out.element_bytes}; });
}

template <class E, class Op, source From, class G> void reduce_by_key(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  input<T, From, G> in(asked, sizeof(int));
  auto keys = keys_of(in);
  const std::size_t runs = in.groups.count();
  auto keys_out = in.template output<int>(runs);
  auto out = in.template output<typename fold::state>(runs);
  in.offer(
      [&] {
        sl::reduce_by_key(keys.flat(), Op::lifted(in.view()), keys_out.flat(), out.flat(), std::equal_to<>{},
                          Op::template combine<T>());
      },
      [&] {
        fold so_far;
        for (std::size_t i = 0, run = 0; i < in.size(); ++i) {
          so_far.add(in.at(i));
          if (i + 1 == in.size() || keys.get(i) != keys.get(i + 1)) {
            keys_out.set(run, keys.get(i));
            out.set(run++, so_far.total);
            so_far.any = false;
          }
        }
      },
      [&] { return keys_out.agrees(runs) && out.agrees(runs); },
      [&] { return traffic{in.size() * sizeof(int), runs * (sizeof(int) + out.element_bytes)}; });
}

template <class E, class Op, source From, class G> void run_length_encode(const request& asked) {
  using T = typename E::in;
  constexpr std::size_t repeats = 50;
  input<T, From, G> in(asked, 0, repeats);
  auto values = in.template output<T>((in.size() / repeats) + 1);
  auto lengths = in.template output<int>((in.size() / repeats) + 1);
  std::size_t runs = 0;
  std::size_t expected = 0;
  in.offer([&] { runs = sl::run_length_encode(in.view(), values.flat(), lengths.flat()); },
           [&] {
             std::size_t run = 0;
             for (std::size_t i = 0, first = 0; i < in.size(); ++i) {
               if (const T element = in.at(i); i + 1 == in.size() || !(element == in.stored().get(i + 1))) {
                 values.set(run, element);
                 lengths.set(run++, static_cast<int>(i + 1 - std::exchange(first, i + 1)));
               }
             }
             expected = run;
           },
           [&] { return runs == expected && values.agrees(runs) && lengths.agrees(runs); },
           [&] { return traffic{0, runs * (sizeof(int) + values.element_bytes)}; });
}

inline constexpr int bins = 1000;

struct random_bin {
  SLUICE_FN int operator()(index_t i) const { return static_cast<int>(mix(~static_cast<std::uint32_t>(i)) % bins); }
};

/// As many keys, spread over 64 bits in the order of their bins.
struct sparse_key {
  static constexpr std::int64_t step = 0x0020'C49B'A5E3'53F7;
  SLUICE_FN std::int64_t operator()(index_t i) const { return random_bin{}(i)*step; }
};

struct has_even_key {
  template <class Key, class T> SLUICE_FN bool operator()(Key key, const T& /*value*/) const { return key % 2 == 0; }
};

struct its_key {
  template <class Key, class T> SLUICE_FN Key operator()(Key key, const T& /*value*/) const { return key; }
};

/// `key_at(i)` for each element.
template <class In, class KeyAt> auto random_keys(In& in, KeyAt key_at) {
  auto keys = in.template output<decltype(key_at(0))>();
  sl::views::iota(in.size()) | sl::transform(key_at) | sl::into(keys.flat());
  for (std::size_t i = 0; in.asked.on_host_too && i < in.size(); ++i) {
    keys.set(i, key_at(static_cast<index_t>(i)));
  }
  return keys;
}

/// A source's filter goes by the key, because it has to come after the zip.
template <source From, class Keys, class Values> auto with_keys(const Keys& keys, const Values& values) {
  if constexpr (From == source::filtered) {
    return sl::views::zip(keys, values) | sl::views::filter(has_even_key{});
  } else {
    return sl::views::zip(keys, values);
  }
}

template <class E, class Op, source From, class G> void reduce_by_index(const request& asked) {
  using T = typename E::in;
  using state = typename Op::template state<T>;
  input<T, From, G> in(asked, sizeof(int));
  auto keys = random_keys(in, random_bin{});
  auto out = in.template output<state>(bins);
  sl::fill(out.flat(), state{});

  const auto pairs = with_keys<From>(in.shaped(keys), Op::lifted(in.unfiltered()));
  const auto combine = Op::template combine<T>();
  in.offer([&] { pairs | sl::reduce_by_index(out.flat(), combine); },
           [&] {
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const int key = keys.get(i); From != source::filtered || key % 2 == 0) {
                 out.set(key, as<state>(combine(out.get(key), Op::lift(in.at(i)))));
               }
             }
           },
           [&] { return out.agrees(bins); }, [&] { return traffic{in.size() * sizeof(int), 0}; });
}

template <class Op, class T> auto of_values() {
  return sl::views::elements<1> | Op::lifted_before(Op::template reduction<T>());
}

template <class E, class Op, source From, class G> void per_bin(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  input<T, From, G> in(asked, sizeof(int));
  auto keys = random_keys(in, random_bin{});
  auto out = in.template output<typename fold::state>(bins);
  const auto rows = with_keys<From>(in.shaped(keys), in.unfiltered());
  in.offer([&] { sl::per_bin(bins, its_key{}, of_values<Op, T>())(rows, out.flat()); },
           [&] {
             std::vector<fold> folds(bins);
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const int key = keys.get(i); From != source::filtered || key % 2 == 0) {
                 folds[key].add(in.at(i));
               }
             }
             for (int bin = 0; bin < bins; ++bin) {
               out.set(bin, folds[bin].total);
             }
           },
           [&] { return out.agrees(bins); }, [&] { return traffic{in.size() * sizeof(int), 0}; });
}

template <class E, class Op, source From, class G> void per_key(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  input<T, From, G> in(asked, sizeof(std::int64_t));
  auto keys = random_keys(in, sparse_key{});
  const auto rows = with_keys<From>(in.shaped(keys), in.unfiltered());
  std::pair<sl::device_vector<std::int64_t>, sl::device_vector<typename fold::state>> groups;
  std::vector<std::int64_t> different;
  std::vector<typename fold::state> totals;
  in.offer([&] { groups = rows | sl::per_key(its_key{}, of_values<Op, T>()); },
           [&] {
             std::unordered_map<std::int64_t, fold> folds;
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const std::int64_t key = keys.get(i); From != source::filtered || key % 2 == 0) {
                 folds[key].add(in.at(i));
               }
             }
             different.clear();
             totals.clear();
             for (const auto& [key, all] : std::map(folds.begin(), folds.end())) {
               different.push_back(key);
               totals.push_back(all.total);
             }
           },
           [&] { return sl::to_host(groups.first) == different && sl::to_host(groups.second) == totals; },
           [&] { return traffic{in.size() * sizeof(std::int64_t), 0}; });
}

struct to_score {
  template <class T> SLUICE_FN auto operator()(const T& element) const { return score(element); }
};

/// Numbers go in as they are, and other elements as their scores.
template <class E, class Op, source From, class G> void histogram(const request& asked) {
  using T = typename E::in;
  constexpr int count = 128;
  constexpr int reach = number<T> ? 128 : 2048;
  input<T, From, G> in(asked, 0);
  auto out = in.template output<std::size_t>(count);
  in.offer(
      [&] {
        if constexpr (number<T>) {
          sl::histogram(in.view(), out.flat(), -reach, reach);
        } else {
          sl::histogram(in.view() | sl::transform(to_score{}), out.flat(), -reach, reach);
        }
      },
      [&] {
        for (std::size_t i = 0; i < in.size(); ++i) {
          if (const T element = in.at(i); in.keeps(element)) {
            const auto bin = static_cast<std::size_t>(static_cast<int>(score(element) + reach) / (2 * reach / count));
            out.set(bin, out.get(bin) + 1);
          }
        }
      },
      [&] { return out.agrees(count); }, [] { return traffic{}; });
}

} // namespace survey::algorithms
