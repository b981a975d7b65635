// Inline functions and templates that several units each compile, and the linker merges.
#pragma once
#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace geo {
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

template <typename T>
inline T square(T value) {
  return value * value;
}

template <typename T>
struct Circle : Shape {
  T radius;
  explicit Circle(T radius) : radius(radius) {}
  double area() const override { return 3.14159 * square(radius); }
};

template <typename T>
__attribute__((noinline)) double median(std::vector<T> values) {
  std::stable_sort(values.begin(), values.end(), [](T a, T b) { return square(a) < square(b); });
  return values.empty() ? 0 : values[values.size() / 2];
}

std::map<std::string, double> parse(const std::string &text);
}  // namespace geo
