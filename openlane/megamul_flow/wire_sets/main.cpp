// Writes a SPEF for each set of wires, from one extraction under several models.
//
//   wire_sets SPEF STEADY QUICK_PS [OUTPUT MODEL VIA_SCALE COUPLING]...
//
// In an output that scales the coupling, the nets that the file STEADY names are as the first output has
// them. Nodes that are quicker than QUICK_PS are merged, since the timer's time goes with their number.
#include <fstream>
#include <iterator>
#include <unordered_set>

#include "network.h"

struct Output {
  std::ofstream file;
  WireSet set;
};

static void write_sets(std::istream& spef, const std::unordered_set<std::string>& steady_names,
                       double quick_ps, std::vector<Output>& outputs) {
  std::unordered_set<std::string> steady;  // by their numbers in the map of names
  for (std::string line, text; std::getline(spef, line);) {
    auto words = split(line, ' ');
    if (!line.starts_with("*D_NET")) {
      if (words.size() == 2 && steady_names.contains(std::string(words[1]))) steady.emplace(words[0]);
      for (auto& output : outputs) output.file << line << '\n';
      continue;
    }
    ExtractedNet net(spef);
    net.join_loose_ends();
    bool is_steady = steady.contains(std::string(words.at(1)));
    for (auto& [file, set] : outputs) {
      Network network(net, is_steady && set.coupling != 1 ? outputs[0].set : set);
      network.thin(quick_ps);
      text.clear();
      network.write(text, words[1]);
      file << text;
    }
  }
  for (auto& output : outputs) output.file.close();
}

int main(int count, char** arguments) {
  try {
    if (count < 8 || count % 4)
      throw std::runtime_error("usage: wire_sets SPEF STEADY QUICK_PS [OUTPUT MODEL VIA_SCALE COUPLING]...");
    std::ifstream spef(arguments[1]), names(arguments[2]);
    if (!spef || !names) throw std::runtime_error("cannot read the extracted parasitics or the steady nets");
    std::vector<Output> outputs(count / 4 - 1);
    for (char** given = arguments + 4; auto& [file, set] : outputs) {
      file.exceptions(std::ios::failbit | std::ios::badbit);
      file.open(given[0]);
      set = {std::stoi(given[1]), std::stod(given[2]), std::stod(given[3])};
      given += 4;
    }
    using Words = std::istream_iterator<std::string>;
    write_sets(spef, {Words(names), Words()}, std::stod(arguments[3]), outputs);
  } catch (const std::exception& error) {
    std::printf("Error: %s\n", error.what());
    return 1;
  }
}
