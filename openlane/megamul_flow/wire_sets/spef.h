// One net of the SPEF that OpenRCX writes for several models at once. Values are in pF and ohms.
#pragma once

#include <charconv>
#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

using Values = std::vector<double>;  // one for each model

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (end > start) parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

inline Values read_values(std::string_view field) {
  Values values;
  for (auto part : split(field, ':'))
    if (std::from_chars(part.begin(), part.end(), values.emplace_back()).ec != std::errc())
      throw std::runtime_error("the extracted parasitics have no number in " + std::string(field));
  return values;
}

struct ExtractedNet {
  struct Resistor {
    int from, to;
    Values ohms;
  };
  struct Capacitor {
    int node;
    bool is_coupling;
    Values farads;
  };

  std::string connections;         // as they were written
  std::vector<std::string> nodes;  // the pins first
  size_t pins = 0;
  std::vector<Resistor> resistors;
  std::vector<Capacitor> capacitors;

  // Reads from after *D_NET to *END.
  explicit ExtractedNet(std::istream& in) {
    std::vector<std::string> loads;
    for (std::string line, section; std::getline(in, line);) {
      auto words = split(line, ' ');
      if (words.size() == 1) section = words[0];
      if (section == "*END") {
        for (auto& load : loads) add_capacitor(split(load, ' '));
        return;
      }
      if (words.size() < 2) continue;
      if (section == "*CONN") connections += line + '\n', number(words[1]), pins = nodes.size();
      if (section == "*CAP") loads.push_back(line);
      if (section == "*RES")
        resistors.push_back({number(words[1]), number(words.at(2)), read_values(words.at(3))});
    }
    throw std::runtime_error("the extracted parasitics end within a net");
  }

  // Where wires overlap at a via, OpenRCX may cut a net in two, each part with a loose end there.
  // A real gap is for LVS to find.
  void join_loose_ends() {
    const double joint_ohms = 0.01;
    if (resistors.size() + 2 != nodes.size()) return;
    std::vector<std::vector<int>> neighbours(nodes.size());
    for (auto& [from, to, ohms] : resistors) neighbours[from].push_back(to), neighbours[to].push_back(from);
    std::vector<bool> is_reached(nodes.size());
    for (std::vector<int> waiting{0}; !waiting.empty();) {
      int node = waiting.back();
      waiting.pop_back();
      if (is_reached[node]) continue;
      is_reached[node] = true;
      waiting.insert(waiting.end(), neighbours[node].begin(), neighbours[node].end());
    }
    std::vector<int> inside, outside;
    for (size_t node = pins; node < nodes.size(); node++)
      if (neighbours[node].size() == 1) (is_reached[node] ? inside : outside).push_back(node);
    if (inside.empty() || outside.empty()) return;
    resistors.push_back({inside.back(), outside.front(), Values(resistors[0].ohms.size(), joint_ohms)});
  }

 private:
  int number(std::string_view name) {
    auto [entry, is_new] = numbers.try_emplace(std::string(name), nodes.size());
    if (is_new) nodes.emplace_back(name);
    return entry->second;
  }

  // A coupling names two nodes, and ours may be either or both.
  void add_capacitor(const std::vector<std::string_view>& words) {
    for (size_t end = 1; end + 1 < words.size(); end++)
      if (auto ours = numbers.find(std::string(words[end])); ours != numbers.end())
        capacitors.push_back({ours->second, words.size() == 4, read_values(words.back())});
  }

  std::unordered_map<std::string, int> numbers;
};
