// The arithmetic mean.
#pragma once

#include <sluice/detail/algorithms/statistic.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> struct mean_reducer : statistic_reducer<mean_reducer<T>> {
  /// Narrow integers add up exactly, and wide ones might overflow.
  using sum_type = std::conditional_t<std::integral<T> && sizeof(T) <= 4, sum_t<T>, double>;
  struct state {
    sum_type sum;
    std::size_t count;
  };
  using result = real_t<T>;
  static constexpr bool comes_apart = true;

  [[nodiscard]] SLUICE_FN static state identity() { return {}; }
  [[nodiscard]] SLUICE_DEVICE static state lift(const T& element, index_t /*position*/) {
    return {static_cast<sum_type>(as_operand(element)), 1};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return {a.sum + b.sum, a.count + b.count}; }
  [[nodiscard]] SLUICE_DEVICE static result finish(const state& total, index_t /*origin*/) {
    return total.count == 0 ? empty()
                            : static_cast<result>(static_cast<double>(total.sum) / static_cast<double>(total.count));
  }
  [[nodiscard]] SLUICE_FN static result empty() { return not_a_number<result>(); }

  template <class Use> SLUICE_DEVICE static void for_each_word(state& a, const state& b, Use use) {
    use(a.sum, b.sum, addition{});
    use(a.count, b.count, addition{});
  }
};

/// Where every group has `count` elements, a state need not count them.
template <class T> struct mean_of_fixed_count {
  using state = typename mean_reducer<T>::sum_type;
  using result = real_t<T>;
  static constexpr bool commutative = true;

  double count;

  [[nodiscard]] SLUICE_DEVICE static state lift(const T& element, index_t position) {
    return mean_reducer<T>::lift(element, position).sum;
  }
  SLUICE_DEVICE state operator()(state a, state b) const { return a + b; }
  [[nodiscard]] SLUICE_DEVICE static state merge(state a, state b) { return a + b; }
  [[nodiscard]] SLUICE_DEVICE result finish(state total, index_t /*origin*/) const {
    return static_cast<result>(static_cast<double>(total) / count);
  }
  [[nodiscard]] SLUICE_FN static result empty() { return not_a_number<result>(); }
};

template <class T> mean_of_fixed_count<T> for_groups_of(group_size size, const mean_reducer<T>& /*reducer*/) {
  return {static_cast<double>(size.elements)};
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct mean_fn : statistic<mean_fn, mean_reducer> {
  static constexpr step_traits traits = reducing("mean");
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `mean(x)` is a `float` for float, half and bfloat16, and otherwise a `double`. Of no elements it is NaN.
/// It makes one pass, and adds floats as doubles.
inline constexpr detail::algorithm<detail::mean_fn> mean{};

} // namespace SLUICE_NAMESPACE
