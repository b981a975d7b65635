#include "shapes.h"

#include <iostream>
#include <unordered_map>

namespace {
double total(const std::vector<std::unique_ptr<geo::Shape>> &shapes) {
  double sum = 0;
  for (const auto &shape : shapes) sum += shape->area();
  return sum;
}
}  // namespace

int main(int count, char **words) try {
  std::vector<std::unique_ptr<geo::Shape>> shapes;
  std::unordered_map<std::string, int> seen;
  std::vector<double> sizes;
  for (int i = 1; i < count; i++) {
    for (const auto &entry : geo::parse(words[i])) {
      seen[entry.first]++;
      sizes.push_back(entry.second);
      shapes.push_back(std::make_unique<geo::Circle<double>>(entry.second));
    }
  }
  std::cout << total(shapes) << ' ' << geo::median(sizes) << ' ' << seen.size() << '\n';
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
