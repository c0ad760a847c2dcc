// Values combined into the bins that their keys name.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/bins.hpp>
#include <sluice/views/broadcast.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_by_index.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// From a pair, or a key and a value.
template <class T> struct make_keyed {
  template <std::integral Key, class Value> SLUICE_DEVICE keyed<Key, T> operator()(Key key, const Value& value) const {
    return {key, convert<T>(value)};
  }
};

template <class T> struct with_value_as {
  template <class Key, class Value> SLUICE_DEVICE keyed<Key, T> operator()(const keyed<Key, Value>& element) const {
    return {element.key, convert<T>(element.value)};
  }
};

/// For an element of a row of values, the bin is an element of a row of the destination.
template <class T> struct make_keyed_cell {
  index_t cols;

  template <std::integral Key, class Value>
  SLUICE_DEVICE keyed<index_t, T> operator()(Key key, index_t col, const Value& value) const {
    return {(static_cast<index_t>(key) * cols) + col, convert<T>(value)};
  }
};

struct names_a_row {
  fault_reporter stray;

  template <std::integral Key, class Value>
  SLUICE_DEVICE bool operator()(Key key, index_t /*col*/, const Value& /*value*/) const {
    const bool within = static_cast<std::uint64_t>(key) < static_cast<std::uint64_t>(stray.limit);
    if (!within) {
      stray(static_cast<index_t>(key));
    }
    return within;
  }
};

template <class Op>
concept picks_a_number = one_of<Op, cuda::minimum<>, cuda::maximum<>>;

/// What values of type `V` are combined in, on their way to bins of `T`. A user's own operator takes `T`s.
template <class V, class T, class Op> consteval auto choose_combined() {
  if constexpr (!number<V> || !number<T> || std::same_as<T, bool>) {
    return std::type_identity<T>{};
  } else if constexpr (!widening_operator<Op> && !picks_a_number<Op>) {
    return std::type_identity<std::conditional_t<adds<Op, T> && short_float<T>, float, T>>{};
  } else if constexpr (std::integral<T> && has_nan<V>) {
    return std::type_identity<double>{};
  } else if constexpr (std::integral<T> && widening_operator<Op>) {
    return std::type_identity<T>{}; // The store keeps only these bits, and no others affect them.
  } else {
    return std::common_type<std::conditional_t<short_float<V>, float, V>,
                            std::conditional_t<short_float<T>, float, T>>{};
  }
}

template <class V, class T, class Op> using combined_t = typename decltype(choose_combined<V, T, Op>())::type;

/// A bin's new value. One that no key has named keeps the bits that `Wide` may lack.
template <class T, class Wide> struct changed_bin {
  SLUICE_DEVICE T operator()(const T& old, const Wide& combined) const {
    return std::integral<T> && convert<Wide>(old) == combined ? old : convert<T>(combined);
  }
};

/// Reads a sum in the workspace, and leaves it zero.
struct take_total {
  using value_type = double;
  double* totals;

  SLUICE_DEVICE double operator()(index_t bin) const { return cuda::std::exchange(totals[bin], 0.0); }
};

template <class T> struct add_total {
  SLUICE_DEVICE T operator()(const T& old, double total) const {
    return total == 0 ? old : convert<T>(convert<double>(old) + total);
  }
};

template <class R>
concept keyed_pairs = device_range<R> && is_tuple<element_t<R>> && cuda::std::tuple_size_v<element_t<R>> == 2 &&
                      std::integral<cuda::std::tuple_element_t<0, element_t<R>>>;

template <class Call, class In, class Out, class Op>
void combine_directly(const Call& running, const In& in, const Out& out, const Op& op) {
  const auto by = back_end<In::traits.blocked, Out::traits.blocked>(running);
  run_reduce_by_index(by, in, out, op, stray_keys(running, out.extent()));
}

template <class Wide, class Call, class In, class Out, class Op>
void combine_in_wider_bins(const Call& running, const In& in, const Out& out, const Op& op) {
  const auto storage = buffer<Wide>::scratch(running, out.extent());
  const memory_view bins(storage.view());
  write(running, out, bins);
  combine_directly(running, in, bins, op);
  write(running, transform_view(zip_views(running.name(), out, bins), changed_bin<element_t<Out>, Wide>{}), out);
}

/// A few sums fit in the workspace. That saves an allocation and a launch ahead of the real work.
template <class Call, class In, class Out> void add_as_doubles(const Call& running, const In& in, const Out& out) {
  if (!SLUICE_HAS_KERNELS || out.size() > workspace::zeroed_bytes / sizeof(double)) {
    combine_in_wider_bins<double>(running, in, out, addition{});
    return;
  }
  const span<double> totals(static_cast<double*>(running.borrow_workspace().zeroed), out.size());
  const auto both = zip_views(running.name(), out, generate_view(take_total{totals.data()}, out.extent()));
  try {
    combine_directly(running, in, memory_view(totals), addition{});
    write(running, transform_view(both, add_total<element_t<Out>>{}), out);
  } catch (...) {
    running.set_bytes(totals.data(), 0, totals.size() * sizeof(double));
    throw;
  }
}

/// `in` is flat and yields `keyed` values.
template <class Call, class In, class Out, class Op>
void combine_by_key(const Call& running, const In& in, const Out& out, const Op& op) {
  using T = element_t<Out>;
  using Value = decltype(element_t<In>::value);
  const index_t size = in.extent();
  if (size == 0) {
    return;
  }
  if constexpr (adds<Op, T> && (has_nan<T> || has_nan<Value>) && number<T> && !std::same_as<T, double> &&
                sizeof(Value) <= 8) {
    // One at a time, float ones add up to no more than 2^24. Wider bins are left out where there are too few values for
    // rounding to matter, or so few that copying the bins would be most of the work.
    if constexpr (std::same_as<T, float> && sizeof(Value) == sizeof(T)) {
      if (size <= 1 << 12 || (size <= 1 << 20 && size < out.extent() / 8)) {
        combine_directly(running, in, out, addition{});
        return;
      }
    }
    add_as_doubles(running, in, out);
  } else if constexpr (adds<Op, T> && whole_number<T> && std::integral<Value> && sizeof(T) < 4 && SLUICE_HAS_KERNELS) {
    // No atomic is so narrow. The store keeps only some bits, and no others affect them.
    combine_in_wider_bins<unsigned>(running, transform_view(in, with_value_as<unsigned>{}), out, addition{});
  } else if constexpr (std::same_as<Value, T> || (adds<Op, T> && std::integral<Value>)) {
    combine_directly(running, in, out, op);
  } else {
    combine_in_wider_bins<Value>(running, in, out, op);
  }
}

template <class In, class Out> void refuse_overlap(const char* who, const In& in, const Out& out) {
  if (overlap_of(in, out) != overlap::none) {
    bad_shape(who, "the destination overlaps the input");
  }
}

struct reduce_by_index_fn {
  static constexpr step_traits traits{.name = "reduce_by_index", .binds_a_range = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, keyed_pairs Pairs, device_range Out, operator_on<element_t<Out>> Op = addition>
  static void run(const Call& running, Pairs& pairs, Out& destination, const Op& op = {}) {
    const auto out = flat(as_destination(destination));
    const transform_view in(
        flat(as_view(pairs)),
        make_keyed<combined_t<cuda::std::tuple_element_t<1, element_t<Pairs>>, element_t<Out>, Op>>{});
    refuse_overlap(traits.name, in, out);
    combine_by_key(running, in, out, op);
  }

  template <class Call, index_range Keys, device_range Values, device_range Out,
            operator_on<element_t<Out>> Op = addition>
  static void run(const Call& running, Keys& keys, Values& values, Out& out, const Op& op = {}) {
    if constexpr (filtered_range<Keys> || filtered_range<Values>) {
      const auto stored_keys = to_vector(running, keys);
      const auto stored_values = to_vector(running, values);
      then_settle(running, [&] { run(running, stored_keys, stored_values, out, op); });
    } else if constexpr (matrix_range<Values> && matrix_range<Out> && !matrix_range<Keys>) {
      combine_rows(running, as_view(keys), as_view(values), as_destination(out), op);
    } else {
      const auto pairs = zip_views(traits.name, as_view(keys), as_view(values));
      run(running, pairs, out, op);
    }
  }

  SLUICE_USAGE("sl::reduce_by_index(keys, values, out, op) or pairs | sl::reduce_by_index(out, op), with integer keys "
               "and an op that takes two of out's elements")

private:
  template <class Call, class Keys, class Values, class Out, class Op>
  static void combine_rows(const Call& running, const Keys& keys, const Values& values, const Out& out, const Op& op) {
    const shape extent = values.extent();
    if (keys.extent() != extent.rows || out.extent().cols != extent.cols) {
      bad_shape(traits.name, keys.extent(), " keys, values of ", extent, " and a destination of ", out.extent(),
                " do not fit together");
    }
    const auto cells = zip_views(traits.name, remap_view(keys, same_in_every_col{}, extent),
                                 generate_view(col_number{}, extent), values);
    const filter_view valid(cells, names_a_row{stray_keys(running, out.extent().rows)});
    const auto in =
        flat(transform_view(valid, make_keyed_cell<combined_t<element_t<Values>, element_t<Out>, Op>>{extent.cols}));
    refuse_overlap(traits.name, in, out);
    combine_by_key(running, in, flat(out), op);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `reduce_by_index(keys, values, out, op)` does `out[key] = op(out[key], value)` for each pair, in one pass and in any
/// order, so `op` (by default +) must be commutative too. With a standard operator they are converted to `out`'s type
/// only when it is stored, and floats are added as doubles; an operator of your own takes that type. If the values and
/// `out` are matrices, a key combines a whole row. `pairs | reduce_by_index(out, op)` fuses with a filter before it. A
/// key out of range throws `shape_error`, after the other values have been combined.
inline constexpr detail::algorithm<detail::reduce_by_index_fn> reduce_by_index{};

} // namespace SLUICE_NAMESPACE
