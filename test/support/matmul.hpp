// Matrices for the matmul suite, and independent checks of their products.
#pragma once

#include "common.hpp"

#include <cmath>
#include <limits>

namespace test {

struct sizes {
  std::size_t rows, cols, depth;

  friend std::ostream& operator<<(std::ostream& out, sizes s) {
    return out << s.rows << 'x' << s.cols << 'x' << s.depth;
  }
};

/// Whole numbers on the host, row by row.
struct numbers {
  std::size_t rows, cols;
  std::vector<int> values;

  numbers(std::size_t height, std::size_t width, int low, int high)
      : rows(height), cols(width), values(random_values<int>((height * width) + height, low, high)) {
    values.resize(rows * cols);
  }

  int operator()(std::size_t i, std::size_t j) const { return values[(i * cols) + j]; }

  [[nodiscard]] numbers rows_from(std::size_t first, std::size_t count) const {
    numbers part(0, cols, 0, 0);
    part.rows = count;
    part.values.assign(values.data() + (first * cols), values.data() + ((first + count) * cols));
    return part;
  }

  template <class T> [[nodiscard]] sl::device_matrix<T> as() const {
    return {rows, cols, std::vector<T>(values.begin(), values.end())};
  }
};

/// The plain triple loop, in any algebra.
template <class T, class AddProduct>
std::vector<T> product_by(const numbers& a, const numbers& b, T zero, AddProduct add_product) {
  std::vector<T> c(a.rows * b.cols, zero);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t k = 0; k < a.cols; ++k) {
      c[i] = add_product(c[i], a(i / b.cols, k), b(k, i % b.cols));
    }
  }
  return c;
}

inline std::vector<int> product_of(const numbers& a, const numbers& b) {
  return product_by(a, b, 0, [](int total, int x, int y) { return total + (x * y); });
}

/// Freivalds' test, in wrapping integers: c x = a (b x) for a random x. It takes no longer than reading the three.
template <class C>
boost::test_tools::predicate_result is_product(const std::vector<C>& c, const numbers& a, const numbers& b) {
  std::mt19937_64 engine(b.cols);
  std::vector<std::uint64_t> x(b.cols);
  std::ranges::generate(x, std::ref(engine));
  const auto dot = [](const auto* row, const std::vector<std::uint64_t>& with) {
    std::uint64_t total = 0;
    for (const std::uint64_t factor : with) {
      const auto value = static_cast<double>(*row++);
      total += factor * (value == std::trunc(value) ? static_cast<std::int64_t>(value) : INT32_MAX);
    }
    return total;
  };
  std::vector<std::uint64_t> bx(b.rows);
  for (std::size_t k = 0; k < b.rows; ++k) {
    bx[k] = dot(b.values.data() + (k * b.cols), x);
  }
  boost::test_tools::predicate_result result(c.size() == a.rows * b.cols);
  for (std::size_t i = 0; result && i < a.rows; ++i) {
    if (dot(c.data() + (i * b.cols), x) != dot(a.values.data() + (i * a.cols), bx)) {
      result = false;
      result.message() << "row " << i << " is the first that is wrong";
    }
  }
  return result;
}

/// A matrix within a larger allocation. What surrounds it is NaN, or 77 in an integer type.
template <class T> class embedded {
public:
  /// Unless `aligned`, neither its start nor its pitch is a multiple of 16 bytes.
  embedded(std::size_t rows, std::size_t cols, bool aligned)
      : rows_(rows), cols_(cols), stride_(aligned ? (cols + 16) / 16 * 16 : (cols + 1) | 1U), start_(aligned ? 16 : 1),
        memory_(start_ + ((rows + 1) * stride_), filler()) {}

  /// With `turned`, the transpose of `from` is what is stored.
  embedded(const numbers& from, bool turned, bool aligned)
      : embedded(turned ? from.cols : from.rows, turned ? from.rows : from.cols, aligned) {
    std::vector<T> all(memory_.size(), filler());
    T* first = all.data() + start_;
    const int* value = from.values.data();
    for (std::size_t i = 0; i < from.rows; ++i) {
      for (std::size_t j = 0; j < from.cols; ++j) {
        first[turned ? (j * stride_) + i : (i * stride_) + j] = static_cast<T>(*value++);
      }
    }
    memory_ = sl::device_vector<T>(all);
  }

  sl::pitched_view<T> view() { return {memory_.data() + start_, rows_, cols_, sl::pitch{stride_ * sizeof(T)}}; }

  [[nodiscard]] bool surroundings_untouched() const {
    const std::vector<T> all = sl::to_host(memory_);
    const auto is_filler = [](T v) { return std::isnan(static_cast<double>(v)) || static_cast<double>(v) == 77; };
    const T* next = all.data();
    for (std::size_t i = 0; i < rows_; ++i) {
      const T* row = all.data() + start_ + (i * stride_);
      if (!std::all_of(std::exchange(next, row + cols_), row, is_filler)) {
        return false;
      }
    }
    return std::all_of(next, all.data() + all.size(), is_filler);
  }

private:
  static T filler() { return static_cast<T>(std::integral<T> ? 77.0F : std::numeric_limits<float>::quiet_NaN()); }

  std::size_t rows_, cols_, stride_, start_;
  sl::device_vector<T> memory_;
};

} // namespace test
