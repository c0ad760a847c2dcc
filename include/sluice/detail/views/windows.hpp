// The view of each element with its neighbours. It reads one window at a time, so that any back end can take it.
// The kernels that store it or reduce it go round this, and share a tile of the input among many windows.
#pragma once

#include <sluice/detail/views/bits.hpp>
#include <sluice/detail/views/generate.hpp>
#include <sluice/detail/views/mdspan.hpp>
#include <sluice/detail/views/products.hpp>
#include <sluice/detail/window_axes.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether reading an element only loads it, so that nothing is gained by storing it first.
template <class V> inline constexpr bool is_stored = is_memory_view<V>;
template <class T, std::size_t Rank> inline constexpr bool is_stored<strided_view<T, Rank>> = true;
template <class Word> inline constexpr bool is_stored<bits_view<Word>> = true;
template <class Base> inline constexpr bool is_stored<flatten_view<Base>> = is_stored<Base>;
template <class Base, class Map, class Extent>
inline constexpr bool is_stored<remap_view<Base, Map, Extent>> =
    is_stored<Base> && (Map::runs != run::scattered || std::same_as<Map, transpose_map>);
template <class Extent, class Each, class... Bases>
inline constexpr bool is_stored<zip_view<Extent, Each, Bases...>> = (is_stored<Bases> && ...);

/// The position of an element in a view of `lengths`. If that is a matrix, its rows are those of all the planes.
template <class V> SLUICE_DEVICE auto position_at(const triple<index_t>& at, const triple<index_t>& lengths) {
  const index_t row = (at[0] * lengths[1]) + at[1];
  if constexpr (grid_view<V>) {
    return cell{row, at[2]};
  } else {
    return (row * lengths[2]) + at[2];
  }
}

/// A `pack` would squeeze small windows into words, only for them to be taken apart again.
template <class Window, int N> struct fetched_windows {
  slot<Window> held[N];

  SLUICE_DEVICE const Window& operator[](int k) const { return held[k].value; }
  SLUICE_DEVICE void set(int k, const Window& to) { held[k].set(to); }
};

struct no_constant {};

/// `Constant` is the element type if the border is one. `Stepped` is a `bool_constant`.
template <class Source, class Window, class Constant, class Stepped, class Extent>
class [[nodiscard]] windows_view : public view_base<windows_view<Source, Window, Constant, Stepped, Extent>, Extent> {
  using T = element_t<Source>;
  using position = position_in<Extent>;

public:
  using value_type = Window;
  using reference = Window;
  using source_type = Source;
  using form = window_form<Window>;
  static constexpr bool stepped = Stepped::value;
  static constexpr bool is_sequence = form::rank == 1 && std::same_as<Extent, index_t>;
  static constexpr view_traits traits{.pack_size = stepped || !plain_value<T> ? 1 : std::min(4, values_in<Window>(160)),
                                      .bytes = sizeof(Window),
                                      .blocked = Source::traits.blocked || blocks_kernels<Window>};

  windows_view(Source source, const window_layout& layout, const Constant& outside)
      : windows_view::view_base(extent_of_windows(layout.counts)), source_(std::move(source)), layout_(layout),
        by_rows_(layout.counts[1]), by_cols_(layout.counts[2]), outside_(outside) {}

  [[nodiscard]] SLUICE_FN const Source& source() const { return source_; }
  [[nodiscard]] SLUICE_FN const window_layout& layout() const { return layout_; }

  /// A source that is computed counts as a lazy product, and so is stored before the windows are read one at a time.
  [[nodiscard]] SLUICE_FN const memory_view<span<const T>>& stored() const { return stored_; }
  void read_from(span<const T> elements) { stored_ = memory_view(elements); }

  template <class Visit> void touches(Visit&& visit) const {
    touches_out_of_order(source_, [&](const region& touched) {
      if (touched.product == nullptr) { // Its own products are computed when it is stored.
        visit(touched);
      }
    });
    if (!is_stored<Source> && stored_.empty()) {
      region itself;
      itself.product = this;
      itself.product_type = &product_tag<windows_view>;
      visit(itself);
    }
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(position at, [[maybe_unused]] int count) const {
    if constexpr (!plain_value<T> || SLUICE_HAS_CPU_LOOPS) {
      return positions_from<N>(at);
    } else {
      fetched_windows<Window, N> fetched;
      const triple<index_t> start = start_of(number_of(at));
      if (!stepped && N > 1 && count == N && is_plain(start, N)) { // They share most of their loads.
        SLUICE_UNROLL
        for (int k = 0; k < N; ++k) {
          fetched.set(k, plain_window(moved(start, {0, 0, k})));
        }
      } else {
        SLUICE_UNROLL
        for (int k = 0; k < N; ++k) {
          if (k == 0 || k < count) {
            fetched.set(k, N == 1 || stepped ? evaluate(at + k) : any_window(start_of(number_of(at + k))));
          }
        }
      }
      return fetched;
    }
  }

  [[nodiscard]] SLUICE_DEVICE Window evaluate(const Window& fetched) const { return fetched; }
  [[nodiscard]] SLUICE_DEVICE Window evaluate(position at) const {
    const triple<index_t> start = start_of(number_of(at));
    return is_plain(start, 1) ? plain_window(start) : any_window(start);
  }

  /// Where in the input a window's first element is.
  [[nodiscard]] SLUICE_DEVICE triple<index_t> start_of(triple<index_t> number) const {
    SLUICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      number[axis] = has_axis(axis) ? (number[axis] * step(axis)) + layout_.first[axis] : 0;
    }
    return number;
  }
  [[nodiscard]] SLUICE_FN index_t step(int axis) const { return stepped ? layout_.steps[axis] : 1; }

  /// The element at a place that may be outside the input, which is `source()` or `stored()`.
  template <class Input> [[nodiscard]] SLUICE_DEVICE T anywhere(const Input& input, triple<index_t> at) const {
    SLUICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_axis(axis)) {
        at[axis] = 0;
      } else if constexpr (std::same_as<Constant, no_constant>) {
        at[axis] = brought_inside(at[axis], layout_.lengths[axis], layout_.rule);
      } else if (at[axis] < 0 || at[axis] >= layout_.lengths[axis]) {
        return outside_;
      }
    }
    return read(input, position_at<Input>(at, layout_.lengths));
  }

  /// If not, its length is 1.
  SLUICE_FN static constexpr bool has_axis(int axis) {
    return axis == 2 || form::rank == 3 || (axis == 1 && !is_sequence);
  }

private:
  static Extent extent_of_windows(const triple<index_t>& counts) {
    if constexpr (std::same_as<Extent, shape>) {
      return {counts[1], counts[2]};
    } else {
      return counts.volume();
    }
  }

  [[nodiscard]] SLUICE_DEVICE triple<index_t> number_of(cell at) const { return {0, at.row, at.col}; }
  [[nodiscard]] SLUICE_DEVICE triple<index_t> number_of(index_t at) const {
    if constexpr (is_sequence) {
      return {0, 0, at};
    } else {
      const cell in_rows = by_cols_.split(at);
      const cell in_planes = by_rows_.split(in_rows.row);
      return {in_planes.row, in_planes.col, in_rows.col};
    }
  }

  SLUICE_DEVICE static triple<index_t> moved(const triple<index_t>& from, const triple<int>& by) {
    return {from[0] + by[0], from[1] + by[1], from[2] + by[2]};
  }

  /// Whether `count` windows along a row need no border, and their elements are in memory.
  [[nodiscard]] SLUICE_DEVICE bool is_plain(const triple<index_t>& start, int count) const {
    const auto fits = [&](int axis, int length) {
      return length == 1 || (start[axis] >= 0 && start[axis] <= layout_.lengths[axis] - length);
    };
    return fits(0, form::width(0)) && fits(1, form::width(1)) && fits(2, form::width(2) + count - 1) &&
           (is_stored<Source> || !stored_.empty());
  }

  [[nodiscard]] SLUICE_DEVICE Window plain_window(const triple<index_t>& start) const {
    return form::make([&](int tap) {
      const triple<index_t> at = moved(start, form::place_of(tap));
      if constexpr (is_stored<Source>) {
        return read(source_, position_at<Source>(at, layout_.lengths));
      } else {
        return read(stored_, position_at<decltype(stored_)>(at, layout_.lengths));
      }
    });
  }

  /// A loop, so that there is one copy of the border's code and the source's. A CPU would stall as it read the result.
  [[nodiscard]] SLUICE_DEVICE Window any_window(const triple<index_t>& start) const {
    const auto element = [&](int tap) {
      const triple<index_t> at = moved(start, form::place_of(tap));
      return is_stored<Source> || stored_.empty() ? anywhere(source_, at) : anywhere(stored_, at);
    };
    if constexpr (SLUICE_HAS_CPU_LOOPS && is_stored<Source> && form::taps <= 27) {
      return form::make(element);
    } else {
      slot<T> taps[form::taps];
      SLUICE_DO_NOT_UNROLL
      for (int tap = 0; tap < form::taps; ++tap) {
        taps[tap].set(element(tap));
      }
      return form::make([&](int tap) { return taps[tap].value; });
    }
  }

  Source source_;
  memory_view<span<const T>> stored_{span<const T>{}};
  window_layout layout_;
  divider by_rows_;
  divider by_cols_;
  Constant outside_;
};

template <class V> inline constexpr bool is_windows = false;
template <class... Parameters> inline constexpr bool is_windows<windows_view<Parameters...>> = true;

template <class Source, class Window, class Constant, class Stepped, class Extent>
struct products_in<windows_view<Source, Window, Constant, Stepped, Extent>>
    : std::conditional<is_stored<Source>, type_list<>,
                       type_list<windows_view<Source, Window, Constant, Stepped, Extent>>> {};

} // namespace SLUICE_NAMESPACE::detail
