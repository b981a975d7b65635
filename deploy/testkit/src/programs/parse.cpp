#include <regex>
#include <stdexcept>

#include "shapes.h"

std::map<std::string, double> geo::parse(const std::string &text) {
  static const std::regex pair("([a-z]+)=([0-9.]+)");
  std::map<std::string, double> sizes;
  std::vector<double> all;
  for (std::sregex_iterator match(text.begin(), text.end(), pair), end; match != end; ++match) {
    all.push_back(std::stod((*match)[2]));
    if (all.back() > 1e9) throw std::range_error(text);
    sizes[(*match)[1]] = Circle<double>(all.back()).area();
  }
  sizes["median"] = median(all);
  return sizes;
}
