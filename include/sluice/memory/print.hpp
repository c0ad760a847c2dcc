// Prints vectors, matrices and views with `<<`.
#pragma once

#include <sluice/core/indexed.hpp>
#include <sluice/detail/short_float.hpp>
#include <sluice/memory/copy.hpp>

#include <cuda/std/__tuple_dir/tuple_size.h>

#include <iosfwd> // Whoever prints has the rest.

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept streamable = requires(std::ostream& out, const T& value) { out << value; };

template <class T>
concept tuple_like = requires { cuda::std::tuple_size<T>::value; };

template <class T>
concept printable = streamable<T> || tuple_like<T> || short_float<T> || std::constructible_from<float, T>;

template <std::same_as<std::ostream> Stream, class T> void print_element(Stream& out, const T& value) {
  if constexpr (std::same_as<T, bool>) {
    out << (value ? "true" : "false");
  } else if constexpr (std::is_arithmetic_v<T>) {
    out << +value; // A byte is a number, not a letter.
  } else if constexpr (tuple_like<T>) {
    [&]<std::size_t... Member>(std::index_sequence<Member...> /*members*/) {
      ((out << (Member == 0 ? "(" : ", "), print_element(out, get<Member>(value))), ...);
    }(std::make_index_sequence<cuda::std::tuple_size<T>::value>{});
    out << ')';
  } else if constexpr (streamable<T>) {
    out << value;
  } else {
    out << static_cast<float>(as_operand(value));
  }
}

/// The text of the elements that are shown, with "..." for the rest.
class print_table {
public:
  /// As in NumPy, a range of over 1,000 elements is cut down to three at each end of each axis.
  static constexpr index_t threshold = 1000;
  static constexpr index_t edge = 3;

  /// `read(row, col, count)` gives some adjacent elements of a row on the host.
  template <class Read> print_table(const std::ostream& format, shape extent, Read read) {
    const bool shorten = count_of(extent) > threshold;
    const bool skips_cols = shorten && extent.cols > 2 * edge;
    for (index_t row = 0; row < extent.rows && extent.cols > 0; ++row) {
      rows_.emplace_back();
      if (shorten && row == edge && extent.rows > 2 * edge) {
        row = extent.rows - edge - 1;
      } else if (skips_cols) {
        append(format, read(row, 0, edge));
        rows_.back().emplace_back(dots);
        append(format, read(row, extent.cols - edge, edge));
      } else {
        append(format, read(row, 0, extent.cols));
      }
    }
  }

  /// A matrix has its columns aligned.
  [[nodiscard]] std::string text(bool as_matrix) const;

private:
  static constexpr const char* dots = "...";

  void append(const std::ostream& format, const std::function<void(std::ostream&)>& print);
  template <class T> void append(const std::ostream& format, const std::vector<T>& elements) {
    for (const T& element : elements) {
      append(format, [&](std::ostream& out) { print_element(out, element); });
    }
  }

  std::vector<std::vector<std::string>> rows_; // An empty one stands for the rows left out.
  std::size_t width_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail

namespace sluice {

template <detail::printable T> std::ostream& operator<<(std::ostream& out, const indexed<T>& element) {
  out << std::string("{index: ") << element.index << ", value: ";
  detail::print_element(out, element.value);
  return out << std::string("}");
}

} // namespace sluice

namespace SLUICE_LAUNCH_NAMESPACE {

/// The survivors of a filtered view, stored.
struct printed_fn {
  static constexpr step_traits traits{.name = "print", .reads_once = true, .minds_products = true};

  template <class Call, class R> static auto run(const Call& running, R& range) {
    if constexpr (has_part<part::storing, Call>) {
      return to_vector(running, range);
    } else {
      return 0;
    }
  }
};

/// Prints `[1, 2, 3]`, or a matrix a row to a line, with the stream's number format. Of a large range it
/// shows the corners only, and reads only those.
template <own_range R>
  requires printable<element_t<R>>
std::ostream& operator<<(std::ostream& out, const R& range) {
  using T = element_t<R>;
  if constexpr (filtered_range<R>) {
    return out << call_on_ranges<printed_fn>(no_policy{}, range);
  } else {
    const auto size = static_cast<index_t>(range.size());
    shape extent{1, size};
    if constexpr (matrix_range<R>) {
      extent = extent_of(range);
    }
    const print_table table(out, extent, [&](index_t row, index_t col, index_t count) -> std::vector<T> {
      const auto first = static_cast<std::size_t>((row * extent.cols) + col);
      const auto length = static_cast<std::size_t>(count);
      if constexpr (bit_range<R>) {
        std::vector<bool> bits;
        while (bits.size() < length) {
          bits.push_back(range[first + bits.size()]);
        }
        return bits;
      } else if constexpr (!stored_range<const R>) {
        return to_host((range.begin() + static_cast<index_t>(first)).next(count));
      } else if constexpr (matrix_range<R>) {
        return to_host(range.row(static_cast<std::size_t>(row)).subspan(static_cast<std::size_t>(col), length));
      } else {
        const auto memory = as_rows(borrow(range));
        return to_host(memory.rows() == 1 ? memory.block(0, first, 1, length) : memory.block(first, 0, length, 1));
      }
    });
    return out << table.text(matrix_range<R>);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

using detail::operator<<;

} // namespace SLUICE_NAMESPACE
