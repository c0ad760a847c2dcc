// For each element, the segment that it lies in.
#pragma once

#include <sluice/detail/segments.hpp>
#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Segment s is the elements from offset s up to offset s + 1.
template <class View> struct segment_offsets {
  View view;
  index_t count; ///< Of segments: one less than the offsets.

  SLUICE_DEVICE index_t operator[](index_t s) const { return static_cast<index_t>(read(view, s)); }

  /// How many offsets are at most `element`, given that it is from `least` to `most`.
  [[nodiscard]] SLUICE_DEVICE index_t passed(index_t element, index_t least, index_t most) const {
    return first_where(least, most, [&](index_t s) { return (*this)[s] > element; });
  }
};

/// `passed` at every `step`-th element, which narrows the search for any other to a few segments.
template <class Offsets> struct segment_landmarks {
  using value_type = index_t;
  static constexpr index_t step = 512;
  Offsets offsets;

  static index_t needed_for(index_t elements) { return ceil_div(elements, step) + 1; }

  SLUICE_DEVICE index_t operator()(index_t number) const { return offsets.passed(number * step, 0, offsets.count + 1); }
};

/// An element before the first segment is in segment -1, and one after the last in segment `count`.
struct segment_place {
  index_t segment;
  index_t position;
};

/// Yields `describe(place)` for each element. It searches once for each segment that a pack reaches into.
template <class Offsets, class Describe> class places_view : public view_base<places_view<Offsets, Describe>, index_t> {
  static constexpr index_t step = segment_landmarks<Offsets>::step;

public:
  using value_type = typename Describe::value_type;
  using reference = value_type;
  static constexpr view_traits traits{.blocked = decltype(Offsets::view)::traits.blocked};

  places_view(Offsets offsets, const index_t* landmarks, index_t elements, Describe describe)
      : places_view::view_base(elements), offsets_(std::move(offsets)), landmarks_(landmarks),
        describe_(std::move(describe)) {}

  template <class Visit> void touches(Visit&& visit) const { touches_out_of_order(offsets_.view, visit); }

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<value_type, N> fetch(index_t i, int count) const {
    index_t passed = landmarks_[i / step];
    const index_t most = landmarks_[((i + count - 1) / step) + 1];
    index_t first = 0;
    index_t last = 0;
    pack<value_type, N> places;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        if (i + k >= last) {
          // Past the end of a segment, the next is the likeliest.
          const bool in_next = k > 0 && (passed == offsets_.count || offsets_[passed + 1] > i + k);
          passed = in_next ? passed + 1 : offsets_.passed(i + k, passed, most);
          first = passed > 0 ? offsets_[passed - 1] : 0;
          last = passed <= offsets_.count ? offsets_[passed] : INT64_MAX;
        }
        places.set(k, describe_(segment_place{passed - 1, i + k - first}));
      }
    }
    return places;
  }

  [[nodiscard]] SLUICE_DEVICE value_type evaluate(const value_type& raw) const { return raw; }

private:
  Offsets offsets_;
  const index_t* landmarks_;
  Describe describe_;
};

/// A destination that ignores what is written before the first segment or after the last.
template <class Base, class Offsets>
class within_segments_view : public view_base<within_segments_view<Base, Offsets>, index_t> {
public:
  using value_type = typename Base::value_type;
  static constexpr view_traits traits = Base::traits.passed_on();

  struct reference {
    const within_segments_view& view;
    index_t at;

    template <class From> SLUICE_DEVICE void operator=(const From& value) const { // NOLINT(*-assign-operator)
      if (view.covers(at, 1)) {
        assign(view.base_.element(at), value);
      }
    }
  };

  within_segments_view(Base base, Offsets offsets)
      : within_segments_view::view_base(base.extent()), base_(std::move(base)), offsets_(std::move(offsets)) {}

  [[nodiscard]] const Base& base() const { return base_; }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }
  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const { return {*this, i}; }

  template <int N> SLUICE_DEVICE void store(index_t i, const pack<value_type, N>& values, int count) const {
    if (covers(i, count)) {
      base_.store(i, values, count);
    } else {
      store_each(*this, values, count, [&](int k) { return i + k; });
    }
  }

private:
  [[nodiscard]] SLUICE_DEVICE bool covers(index_t first, int count) const {
    return first >= offsets_[0] && first + count <= offsets_[offsets_.count];
  }

  Base base_;
  Offsets offsets_;
};

} // namespace SLUICE_NAMESPACE::detail
