// Elements stored as they pass.
#pragma once

#include <sluice/detail/views/overlap.hpp>
#include <sluice/detail/views/teed_pack.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class V, class Visit> void touches_as_teed(const V& out, Visit&& visit) {
  out.touches([&](region touched) {
    touched.teed = !touched.read_only;
    visit(touched);
  });
}

template <class Base, class Out>
class [[nodiscard]] tee_view : public view_base<tee_view<Base, Out>, typename Base::extent_type> {
  using position = position_in<typename Base::extent_type>;
  static constexpr bool gathers =
      !Out::traits.takes_any && !Out::traits.blocked && !Base::traits.blocked &&
      (is_tuple<element_t<Base>> || std::is_constructible_v<element_t<Out>, const element_t<Base>&>);
  /// A pack that takes several stores pays only for a few small elements, where no row can misalign it.
  static constexpr int longest = [] {
    constexpr std::size_t bytes = sizeof(element_t<Out>);
    if constexpr (16 % bytes == 0) {
      return values_in<element_t<Out>>(16);
    } else {
      return grid_view<Base> || bytes > 16 ? 1 : 4;
    }
  }();

public:
  using value_type = typename Base::value_type;
  using reference = value_type;
  static constexpr view_traits traits{
      .pack_size = gathers ? std::min({Base::traits.pack_size, Out::traits.pack_size, longest}) : 1,
      .bytes = std::max<int>(Base::traits.bytes, sizeof(value_type)) * (gathers && is_zip<Out> ? 2 : 1),
      .column_major = Base::traits.column_major,
      .tees = true,
      .blocked = Base::traits.blocked || Out::traits.blocked};

  tee_view(Base base, Out out) : tee_view::view_base(base.extent()), base_(std::move(base)), out_(std::move(out)) {}

  [[nodiscard]] SLUICE_FN const Base& base() const { return base_; }
  [[nodiscard]] const Out& destination() const { return out_; }
  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin() && out_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const {
    base_.touches(visit);
    touches_as_teed(out_, visit);
  }

  /// It must not store yet: another part of a zip may still have to load the same place.
  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(position at, int count) const {
    return around<N>(base_.template fetch<N>(at, count), at, count);
  }
  template <int N, class Fetched> SLUICE_DEVICE static auto around(const Fetched& of_base, position at, int count) {
    return teed_pack<Fetched, std::conditional_t<gathers, element_t<Out>, not_gathered>, N, position>{
        of_base, {{}, at}, count == N};
  }

  template <class Teed> SLUICE_DEVICE value_type evaluate(const Teed& teed) const {
    const value_type& element = base_.evaluate(teed.raw);
    teed.store(element, out_);
    return element;
  }

private:
  Base base_;
  Out out_;
};

/// A tee after a reduction, as detail/last_steps.hpp describes.
template <class Earlier, class Out> struct last_tee {
  template <class T> using result = typename Earlier::template result<T>;

  Earlier earlier;
  Out out;

  template <class T> SLUICE_DEVICE result<T> operator()(index_t group, const T& value, bool own) const {
    const result<T> so_far = earlier(group, value, own);
    if (own) {
      assign(out.element(group), so_far);
    }
    return so_far;
  }

  template <class Visit> void touches(Visit&& visit) const {
    earlier.touches(visit);
    touches_as_teed(out, visit);
  }

  [[nodiscard]] index_t room() const { return std::min(earlier.room(), out.extent()); }
};

struct tee_fn {
  static constexpr step_traits traits{.name = "tee",
                                      .kind = step_kind::lazy,
                                      .lifts = lifting::same_positions,
                                      .binds_a_range = true,
                                      .follows_reduction = true,
                                      .holds = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (device_range<Args> && ...);

  template <class Out> static auto hold(Out&& out) { return as_destination(std::forward<Out>(out)); }

  template <device_range R, device_range Out> static auto view(R&& range, Out&& destination) {
    auto base = as_sized_view(std::forward<R>(range));
    auto out = as_destination(std::forward<Out>(destination));
    check_fits(traits.name, base.extent(), out.extent());
    if (overlap_of(base, slice(flat(out), 0, count_of(base.extent()))) !=
        overlap::none) { // Some algorithms evaluate an element twice.
      bad_shape(traits.name, "the destination overlaps the input");
    }
    auto same_positions = addressed_like(std::move(out), base.extent());
    return tee_view(std::move(base), std::move(same_positions));
  }

  template <class Earlier, class Out> static auto last_step(const Earlier& earlier, const Out& out) {
    return last_tee<Earlier, decltype(flat(out))>{earlier, flat(out)};
  }

  SLUICE_USAGE("x | sl::views::tee(out), with a device range to write to")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | tee(out)` yields `x`, and stores each element that is evaluated at its position in `out`. So a later `take`,
/// or a search that stops early, leaves some unwritten. It goes before any filter. After a reduction in a closure, it
/// stores each group's result.
inline constexpr detail::algorithm<detail::tee_fn> tee{};

} // namespace SLUICE_NAMESPACE::views
