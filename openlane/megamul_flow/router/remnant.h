// What is left of a route when the parts around its disputes are cut out. Mending those is far quicker than a
// new route.
#pragma once

#include <array>
#include <map>
#include <memory_resource>
#include <utility>

#include "grid.h"

class Remnant {
 public:
  // In the order of a walk from the first terminal, so that each can be joined to those before it.
  struct Part {
    std::vector<Node> nodes;  // from the end that was cut; none for a terminal that lost its wire
    Terminal* terminal = nullptr;
  };
  std::vector<Part> parts;
  std::vector<Node> cut;

  // The net must not be counted in the grid.
  Remnant(Net& net, const Grid& grid, int radius) {
    std::vector<Rect> holes;
    auto check = [&](Claim claim) {
      Point at = claim.node.at();
      if (grid.users(claim) && (holes.empty() || !holes.back().grown(-radius / 2).holds(at)))
        holes.push_back(Rect::around(at, {radius, radius}));
    };
    each_claim(net, check);
    for (Node node : net.awkward) holes.push_back(Rect::around(node.at(), {radius, radius}));
    for (auto& segment : net.route) {
      std::vector<Node> run;
      segment.each_node([&](Node node) { run.push_back(node); });
      link(run);
    }
    std::multimap<Node, Terminal*> terminals;
    for (auto& terminal : net.terminals)
      if (!terminal.is_new) terminals.emplace(terminal.chosen.entry, &terminal);

    struct Step {
      Node node, from;
      int part;  // or -1 after a cut
    };
    Node root = net.terminals[0].chosen.entry;
    for (std::vector<Step> steps{{root, root, -1}}; !steps.empty();) {
      auto [node, from, part] = steps.back();
      steps.pop_back();
      Joint& joint = joints[node];
      if (std::exchange(joint.seen, true)) {  // a path that crossed itself
        joint.unlink(from), joints[from].unlink(node);
        continue;
      }
      if (std::ranges::any_of(holes, [&](Rect hole) { return hole.holds(node.at()); })) {
        cut.push_back(node), part = -1;
        for (auto [at, end] = terminals.equal_range(node); at != end; ++at) parts.push_back({{}, at->second});
      } else {
        if (part < 0) part = parts.size(), parts.emplace_back();
        parts[part].nodes.push_back(node);
      }
      for (Node next : joint)
        if (next != from) steps.push_back({next, node, part});
    }
    for (Node node : cut) remove(node);
    for (auto& terminal : net.terminals)
      if (terminal.is_new) parts.push_back({{}, &terminal});
  }

  void link(const std::vector<Node>& path) {
    for (size_t at = 1; at < path.size(); at++) {
      Joint& joint = joints[path[at]];
      if (std::ranges::count(joint, path[at - 1])) continue;
      joint.link(path[at - 1]), joints[path[at - 1]].link(path[at]);
    }
  }

  // The mended route, without the ends that lead nowhere.
  std::vector<Segment> route(const Net& net) {
    auto is_entry = [&](Node node) {
      return std::ranges::any_of(net.terminals, [&](auto& t) { return t.chosen.entry == node; });
    };
    std::vector<Node> loose;
    for (auto& [node, next] : joints)
      if (next.size() == 1) loose.push_back(node);
    std::ranges::sort(loose);
    for (Node node : loose)
      while (joints[node].size() == 1 && !is_entry(node) && !gives_least_area(node)) {
        Node next = joints[node][0];
        remove(node), node = next;
      }

    auto is_straight = [&](Node node, const Joint& next) {
      return next.size() == 2 && next[0].layer == node.layer && next[1].layer == node.layer &&
             (next[0].i == next[1].i || next[0].j == next[1].j) && !is_entry(node);
    };
    std::vector<Segment> segments;
    for (auto& [from, next] : joints)
      if (!is_straight(from, next))
        for (Node to : next) {
          if (to < from) continue;
          while (is_straight(to, joints.at(to))) to = std::ranges::max(joints[to]);
          segments.push_back({from, to});
        }
    std::ranges::sort(segments);  // or the layout would depend on the hash table
    return segments;
  }

 private:
  // The neighbours to which a node is wired.
  struct Joint {
    std::array<Node, 6> nodes;
    uint8_t count = 0;
    bool seen = false;

    const Node* begin() const { return nodes.data(); }
    const Node* end() const { return begin() + count; }
    size_t size() const { return count; }
    Node operator[](int at) const { return nodes[at]; }
    void link(Node node) { nodes[count++] = node; }
    void unlink(Node node) { count = std::remove(nodes.data(), nodes.data() + count, node) - begin(); }
  };

  struct Hash {
    size_t operator()(Node node) const noexcept { return node.i + 8191 * size_t(node.j) + 257 * node.layer; }
  };

  void remove(Node node) {
    for (Node next : joints[node]) joints[next].unlink(node);
    joints.erase(node);
  }

  // The one step on met3 beside a stack of vias.
  bool gives_least_area(Node end) {
    Node next = joints[end][0];
    auto& around = joints[next];
    return end.layer == MET3 && next.layer == MET3 && around.size() == 3 &&
           std::ranges::count(around, MET3, &Node::layer) == 1;
  }

  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<Node, Joint, Hash> joints{1024, &memory};
};
