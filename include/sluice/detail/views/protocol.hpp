// The private protocol between views and back ends.
//
// A position is an `index_t`, or in a two-dimensional view a `cell`, so that nothing has to divide.
// A view derives from `view_base` and provides:
//
//   value_type, reference, traits
//   fetch<N>(at, count)          Only loads. Starts to read the `count` (1 to N) adjacent elements from `at` on,
//                                and returns their raw data: anything with `[k]` and `set(k, raw)`.
//   evaluate(raw)                Only runs users' code. Gives one element, as an `optional` if the view is filtered.
//   touches(visit)               Calls `visit(region)` for the memory that the view may read or write.
//
// Each of the rest is asked for by a trait, and is then an error to lack:
//
//   element(at)                            `writable`: a reference to one element.
//   store<N>(at, pack, count)              `writable`: writes adjacent elements.
//   store_by_warp<N>(first, pack, count)   `stores_by_warp`: much faster. Every lane calls it, with its pack of the
//                                          warp's `count` elements. They start at `first`, a multiple of 32.
//   evaluate_through<Result>(raw, f)       `evaluates_through`: a filter's `f(element)`, as an `optional`. nvcc takes
//                                          several instructions to move each narrow member of a tuple into one.
//   for_survivor(raw, use)                 A filtered view's `use(element)`, with no `optional` between the two.
//   peeked, peek(at)                       `peeks`: one tuple, with references in place of the members in memory.
//                                          A function then loads only those that it reads.
//
// Whoever fetches a whole pack evaluates every element of it, since a tee stores the pack after the last.
// A kernel fetches several packs before it evaluates one. As a single step, loads would queue behind
// the branches in users' code. Packs are grouped by index, never by address, so that no float result
// depends on alignment.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/detail/invoke.hpp>
#include <sluice/detail/pack.hpp>
#include <sluice/detail/region.hpp>
#include <sluice/memory/pitched_view.hpp>

#include <cuda/std/optional>

namespace SLUICE_NAMESPACE::detail {

using cuda::std::nullopt;
using cuda::std::optional;

struct view_traits {
  int pack_size = 16;    ///< The most elements that are worth fetching at once. A power of two.
  int bytes = 4;         ///< About what an element takes of the registers while it is being loaded.
  bool filtered = false; ///< Whether `evaluate` may drop an element.
  bool writable = false;
  bool column_major = false; ///< Whether memory runs down the view's columns.
  bool generated = false;    ///< Whether it loads nothing, so that packs save nothing.
  bool hides_loads = false;  ///< Whether a user's function or iterator reaches the memory, an element at a time.
  bool loads_late = false;   ///< Whether an element is loaded only after the one before it has been stored.
  bool loads_plainly =
      false;              ///< Whether `fetch` only reads stored elements, so that it may take some that are not wanted.
  bool tees = false;      ///< Whether evaluating it stores, so that each element carries its position.
  bool takes_any = false; ///< Whether it is written through a proxy, which must get values unconverted.
  bool blocked = false;   ///< Whether some value in it `blocks_kernels`.

  // These three say that this very view has a member.
  bool stores_by_warp = false;
  bool evaluates_through = false;
  bool peeks = false;

  /// The traits of an adaptor that has none of those.
  [[nodiscard]] constexpr view_traits passed_on() const {
    view_traits kept = *this;
    kept.stores_by_warp = kept.evaluates_through = kept.peeks = false;
    return kept;
  }

  [[nodiscard]] constexpr view_traits with(bool view_traits::* trait, bool value) const {
    view_traits changed = *this;
    changed.*trait = value;
    return changed;
  }
};

template <class V>
concept view_protocol =
    std::same_as<decltype(V::traits), const view_traits> && requires(const V& view, regions& visit) {
      typename V::value_type;
      typename V::reference;
      view.touches(visit);
    };

template <class V>
concept grid_view = lazy_view<V> && std::same_as<typename std::remove_cvref_t<V>::extent_type, shape>;

template <class V> inline constexpr bool warp_destination = V::traits.stores_by_warp;

template <class Extent> using position_in = std::conditional_t<std::same_as<Extent, shape>, cell, index_t>;

/// What `fetch<N>` returns. Use it within device code only: nvcc's host pass sees `void`.
template <class V, int N>
using fetched_from = decltype(std::declval<const V&>().template fetch<N>(position_in<typename V::extent_type>{}, N));

/// One element, or an `optional` one from a filtered view.
template <class V, class At> SLUICE_DEVICE auto read(const V& view, At at) {
  return view.evaluate(view.template fetch<1>(at, 1)[0]);
}

/// Evaluates one element, and calls `use(element)` unless a filter drops it.
template <class V, class Raw, class Use> SLUICE_DEVICE void if_kept(const V& view, const Raw& raw, Use use) {
  if constexpr (!V::traits.filtered) {
    use(view.evaluate(raw));
  } else if constexpr (requires { view.for_survivor(raw, use); }) {
    view.for_survivor(raw, use);
  } else if (const auto& element = view.evaluate(raw)) {
    use(*element);
  }
}

/// Evaluates the first `count` of a pack's elements, as `To`s.
template <class To, int N, class View, class Fetched>
SLUICE_DEVICE pack<To, N> evaluate_pack(const View& view, const Fetched& fetched, int count) {
  pack<To, N> values;
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if (k < count) {
      values.set(k, convert<To>(view.evaluate(fetched[k])));
    }
  }
  return values;
}

/// One element, with references in place of members if the view `peeks`.
template <class V, class At> SLUICE_DEVICE auto peek(const V& view, At at) {
  if constexpr (V::traits.peeks) {
    return view.peek(at);
  } else {
    return read(view, at);
  }
}

template <class V> struct peeked_from : std::type_identity<typename V::value_type> {};
template <class V>
  requires(V::traits.peeks)
struct peeked_from<V> : std::type_identity<typename V::peeked> {};

/// `f(element)`, which loads no more of the element than it has to.
template <class F, class V, class At> SLUICE_DEVICE auto call_at(F& f, const V& view, At at) {
  if constexpr (takes_element<F, const typename peeked_from<V>::type&>) {
    const auto& element = peek(view, at);
    return call_on(f, element);
  } else {
    const auto& element = read(view, at);
    return call_on(f, element);
  }
}

/// Whether `element(at)` gives more than a value: a view that is writable, or a zip with a part that is.
template <class V>
concept gives_references = !std::same_as<typename V::reference, typename V::value_type>;

template <class V, class At> SLUICE_DEVICE typename V::reference reference_to(const V& view, At at) {
  if constexpr (gives_references<V>) {
    return view.element(at);
  } else {
    return read(view, at);
  }
}

/// A `fetch` whose elements are not adjacent in `base`: element k comes from `locate(k)`.
template <int N, class V, class Locate> SLUICE_DEVICE auto fetch_each(const V& base, int count, Locate locate) {
  decltype(base.template fetch<N>(locate(0), 0)) fetched;
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if (k < count) {
      fetched.set(k, base.template fetch<1>(locate(k), 1)[0]);
    }
  }
  return fetched;
}

/// The same for `store`.
template <class V, class T, int N, class Locate>
SLUICE_DEVICE void store_each(const V& base, const pack<T, N>& values, int count, Locate locate) {
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if (k < count) {
      assign(base.element(locate(k)), values[k]);
    }
  }
}

/// Writes one member of a zip's element, unless that is past the end.
template <std::size_t Member, class V, class T>
SLUICE_DEVICE void write_member(const V& out, index_t i, const T& value) {
  if (i < out.extent()) {
    assign(cuda::std::get<Member>(out.element(i)), value);
  }
}

/// For a view that reads memory out of order: passes each region on, marked so.
template <class V, class Visit> void touches_out_of_order(const V& base, Visit&& visit) {
  base.touches([&](region touched) {
    touched.in_order = false;
    visit(touched);
  });
}

/// For a view that holds indices, which are only read even when it is a destination.
template <class V, class Visit> void touches_as_indices(const V& indices, Visit&& visit) {
  indices.touches([&](region touched) {
    touched.read_only = true;
    visit(touched);
  });
}

/// detail/views/iterator.hpp defines it.
template <class V> class view_iterator;

/// Holds a view's extent, and gives it the members that users call.
template <class V, class Extent> class view_base {
public:
  using is_device_range = void;
  using extent_type = Extent;
  static constexpr bool is_grid = std::same_as<Extent, shape>;

  explicit view_base(Extent extent) : extent_(extent) {}

  /// The positions that can be read. In a filtered view, some yield nothing.
  [[nodiscard]] SLUICE_FN Extent extent() const { return extent_; }

  /// Whether a column past the end of a row is a position in the next row, as in dense memory.
  [[nodiscard]] bool rows_adjoin() const { return false; }

  [[nodiscard]] SLUICE_FN std::size_t size() const
    requires(!V::traits.filtered)
  {
    return static_cast<std::size_t>(count_of(extent_));
  }
  [[nodiscard]] SLUICE_FN bool empty() const { return size() == 0; }
  [[nodiscard]] SLUICE_FN std::size_t rows() const
    requires is_grid
  {
    return static_cast<std::size_t>(extent_.rows);
  }
  [[nodiscard]] SLUICE_FN std::size_t cols() const
    requires is_grid
  {
    return static_cast<std::size_t>(extent_.cols);
  }

  [[nodiscard]] auto begin() const
    requires(!V::traits.filtered)
  {
    return view_iterator<V>(static_cast<const V&>(*this), 0);
  }
  [[nodiscard]] auto end() const
    requires(!V::traits.filtered)
  {
    return begin() + count_of(extent_);
  }

  /// One element, for device code.
  template <class Self = V>
    requires(!is_grid && !Self::traits.filtered)
  SLUICE_FN typename Self::reference operator[](index_t i) const {
    return access<Self>(i);
  }
  template <class Self = V>
    requires(is_grid && !Self::traits.filtered)
  SLUICE_FN typename Self::reference operator()(index_t row, index_t col) const {
    return access<Self>(cell{row, col});
  }

private:
  template <class Self, class At> SLUICE_FN typename Self::reference access([[maybe_unused]] At at) const {
#if SLUICE_COMPILES_FOR_GPU && !defined(__CUDA_ARCH__)
    throw error("sluice: a lazy view is indexed in device code only; on the host, use sl::to_host(view)");
#else
    return reference_to(static_cast<const Self&>(*this), at);
#endif
  }

  Extent extent_;
};

} // namespace SLUICE_NAMESPACE::detail
