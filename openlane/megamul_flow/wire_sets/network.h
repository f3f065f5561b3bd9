// A net's resistors and grounded capacitors, for one set of wires.
#pragma once

#include <algorithm>

#include "spef.h"

// `coupling` is the Miller factor: 0 if every neighbour switches along with a net, and 2 if against.
struct WireSet {
  int model;
  double via_scale, coupling;
};

class Network {
 public:
  // Coupling is grounded, just as the timer would. The last model has the vias' resistance alone.
  Network(const ExtractedNet& net, WireSet set) : net(net), nodes(net.nodes.size()) {
    for (auto& [node, is_coupling, farads] : net.capacitors)
      nodes[node].farads += farads.at(set.model) * (is_coupling ? set.coupling : 1);
    for (auto& [from, to, ohms] : net.resistors) {
      double total = ohms.at(set.model) + (set.via_scale - 1) * ohms.back();
      nodes[from].links.push_back({to, total});
      nodes[to].links.push_back({from, total});
    }
  }

  // Takes out each node along a wire that follows its neighbours within `ps`, and shares its capacitance
  // between them by conductance. That keeps the total, and the Elmore delay to every pin.
  void thin(double ps) {
    for (size_t number = net.pins; number < nodes.size(); number++) {
      auto& [farads, links] = nodes[number];
      if (links.size() != 2) continue;
      auto [one, other] = std::pair(links[0], links[1]);
      double ohms = one.ohms + other.ohms;
      if (one.to == other.to || ohms == 0 || farads * one.ohms * other.ohms / ohms >= ps) continue;
      for (auto [near, far] : {std::pair(one, other), std::pair(other, one)}) {
        nodes[near.to].farads += farads * far.ohms / ohms;
        *std::ranges::find(nodes[near.to].links, int(number), &Link::to) = {far.to, ohms};
      }
      nodes[number] = {};
    }
  }

  void write(std::string& out, std::string_view name) const {
    auto line = [&, count = 0](std::string_view from, std::string_view to, double value) mutable {
      out.append(std::to_string(++count)).append(" ").append(from).append(to.empty() ? "" : " ").append(to);
      end_with(out, value);
    };
    double total = 0;
    for (auto& node : nodes) total += node.farads;
    end_with(out.append("*D_NET ").append(name), total);
    out.append("*CONN\n").append(net.connections).append("*CAP\n");
    for (size_t number = 0; number < nodes.size(); number++)
      if (nodes[number].farads) line(net.nodes[number], "", nodes[number].farads);
    out += "*RES\n";
    for (size_t number = 0; number < nodes.size(); number++)
      for (auto [to, ohms] : nodes[number].links)
        if (int(number) < to) line(net.nodes[number], net.nodes[to], ohms);
    out += "*END\n";
  }

 private:
  struct Link {
    int to;
    double ohms;
  };
  struct Node {
    double farads = 0;
    std::vector<Link> links;
  };

  static void end_with(std::string& out, double value) {
    char text[32] = " ";
    out.append(text, std::to_chars(text + 1, std::end(text), value, std::chars_format::general, 6).ptr) +=
        '\n';
  }

  const ExtractedNet& net;
  std::vector<Node> nodes;
};
