// A cell's input: its elements, as one of the survey's sources gives them.
#pragma once

#include "groupings.hpp"
#include "survey.hpp"

namespace survey {

enum class source : std::uint8_t { dense, odd_address, pitched, filtered, teed, by_index, random };

/// True of about half the elements.
struct is_far_from_zero {
  template <class T> SLUICE_FN bool operator()(const T& element) const {
    const auto first = widen(member<0>(element));
    return first > 50 || first < -50;
  }
};

template <class T> struct element_at {
  index_t repeats;
  SLUICE_FN T operator()(index_t i) const { return from_bits<T>{}(mix(static_cast<std::uint32_t>(i / repeats))); }
};

/// A user's function that loads for itself.
template <class View> struct load_from {
  View view;
  index_t cols;

  SLUICE_FN sl::element_t<View> operator()(index_t i) const { return view[i]; }
  SLUICE_FN sl::element_t<View> operator()(index_t row, index_t col) const { return view[(row * cols) + col]; }
};

template <class T, source From, class Grouping> class input {
public:
  static constexpr bool is_matrix = Grouping::is_matrix || From == source::pitched;
  static constexpr bool is_filtered = From == source::filtered;

  const request& asked;
  layout dense; ///< That of an output of the same shape.
  Grouping groups;

  /// The output has `out_bytes` for each element. `repeats` elements in a row are equal.
  input(const request& wanted, std::size_t out_bytes, index_t repeats = 1)
      : asked(wanted),
        dense{wanted.bytes / std::max(table<T>::element_bytes, out_bytes) / Grouping::width, Grouping::width},
        groups(dense), stored_(stored_layout(), wanted.on_host_too),
        copy_(From == source::teed ? dense : layout{}, wanted.on_host_too) {
    if constexpr (From != source::random) {
      sl::views::iota(size()) | sl::transform(element_at<T>{repeats}) | sl::into(shaped(stored_));
      for (std::size_t i = 0; wanted.on_host_too && i < size(); ++i) {
        stored_.set(i, element_at<T>{repeats}(static_cast<index_t>(i)));
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return dense.size(); }
  [[nodiscard]] table<T>& stored() { return stored_; }

  template <class U> [[nodiscard]] table<U> output() const { return {dense, asked.on_host_too}; }
  template <class U> [[nodiscard]] table<U> output(std::size_t count) const { return {{1, count}, asked.on_host_too}; }

  template <class U> [[nodiscard]] static auto shaped(table<U>& elements) {
    if constexpr (is_matrix) {
      return elements.matrix();
    } else {
      return elements.flat();
    }
  }

  [[nodiscard]] auto unfiltered() {
    if constexpr (From == source::teed) {
      return shaped(stored_) | sl::views::tee(shaped(copy_));
    } else if constexpr (From == source::by_index && is_matrix) {
      return sl::views::indices(dense.rows, dense.cols) | sl::transform(loader());
    } else if constexpr (From == source::by_index) {
      return sl::views::iota(size()) | sl::transform(loader());
    } else if constexpr (From == source::random && is_matrix) {
      return random_bits() | sl::views::as_matrix(dense.rows, dense.cols) | sl::transform(from_bits<T>{});
    } else if constexpr (From == source::random) {
      return random_bits() | sl::transform(from_bits<T>{});
    } else {
      return shaped(stored_);
    }
  }

  /// A view, or a closure, behind the source's filter if it has one.
  template <class Next> [[nodiscard]] static auto after_filter(Next next) {
    if constexpr (is_filtered) {
      return sl::views::filter(is_far_from_zero{}) | next;
    } else {
      return next;
    }
  }

  [[nodiscard]] auto view() {
    if constexpr (is_filtered) {
      return unfiltered() | sl::views::filter(is_far_from_zero{});
    } else {
      return unfiltered();
    }
  }

  // These two are the plain loop's.
  [[nodiscard]] T at(std::size_t i) {
    if constexpr (From == source::random) {
      if (std::exchange(drawn_block_, i / 4) != i / 4) {
        drawn_ = sl::detail::philox(1, i / 4);
      }
      return from_bits<T>{}(drawn_.at[i % 4]);
    }
    const T element = stored_.get(i);
    if constexpr (From == source::teed) {
      copy_.set(i, element);
    }
    return element;
  }
  [[nodiscard]] static bool keeps(const T& element) { return !is_filtered || is_far_from_zero{}(element); }

  /// Hands over a trial. `more()` is the traffic besides one reading of the input.
  template <class Sluice, class Loop, class Agree, class More>
  void offer(Sluice run, Loop loop, Agree agree, More more) {
    asked.use({run, loop, [&] { return agree() && (From != source::teed || copy_.agrees(size())); },
               [&] {
                 const traffic extra = more();
                 return traffic{extra.read + bytes(),
                                extra.written + (From == source::teed ? size() * table<T>::element_bytes : 0)};
               }});
  }

  /// The padding of a pitched block counts, being shorter than what memory moves at once.
  [[nodiscard]] std::size_t bytes() const {
    return From == source::random ? 0 : dense.rows * stored_layout().stride * table<T>::element_bytes;
  }

private:
  [[nodiscard]] layout stored_layout() const {
    return {dense.rows, dense.cols, From == source::pitched ? (dense.cols / 4 * 4) + 4 : dense.cols,
            From == source::odd_address ? 1U : 0U};
  }
  [[nodiscard]] auto random_bits() const { return sl::views::random<std::uint32_t>(1, size()); }
  [[nodiscard]] auto loader() {
    return load_from<decltype(stored_.flat())>{stored_.flat(), static_cast<index_t>(dense.cols)};
  }

  table<T> stored_;
  table<T> copy_;
  sl::detail::words<4> drawn_{};
  std::size_t drawn_block_ = SIZE_MAX;
};

} // namespace survey
