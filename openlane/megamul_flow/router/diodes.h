// Finds the wires that would gather too much charge for their gates while they are etched, and gives them
// diodes.
#pragma once

#include <map>
#include <numeric>

#include "drawing.h"
#include "maze.h"

// What is joined once `layer` is etched, and too large for the gates on it.
struct Antenna {
  int layer;
  std::vector<Segment> segments;
};

inline std::optional<Antenna> find_antenna(const Net& net) {
  const double margin = 0.93, pad_nm = 500;
  std::map<Node, int> numbers;
  auto number = [&](Node node) { return numbers.try_emplace(node, numbers.size()).first->second; };
  for (auto& [from, to] : net.route) number(from), number(to);
  for (auto& terminal : net.terminals) number(terminal.chosen.entry);
  std::vector<int> parent(numbers.size());
  std::iota(parent.begin(), parent.end(), 0);
  auto piece = [&](Node node) {
    int at = number(node);
    while (parent[at] != at) at = parent[at] = parent[parent[at]];
    return at;
  };

  for (int layer = MET1; layer < LAYERS; layer++) {
    for (auto& [from, to] : net.route)
      if (to.layer == layer) parent[piece(from)] = piece(to);
    struct Tally {
      double length_nm = 0, gate = 0, diffusion = 0, share = 1;
    };
    std::vector<Tally> tallies(parent.size());
    for (auto& [from, to] : net.route) {
      if (from.layer != layer && to.layer != layer) continue;
      int length = to.at().x - from.at().x + to.at().y - from.at().y;
      tallies[piece(from.layer == layer ? from : to)].length_nm += length ? length : pad_nm;
    }
    for (auto& [instance, pin, choices, access, is_new] : net.terminals) {
      Tally& tally = tallies[piece(access.entry)];
      tally.gate += pin->gate_um2, tally.diffusion += pin->diffusion_um2;
      if (access.entry.layer == layer)
        tally.length_nm += access.kind == Access::BY_STUB ? 4 * pad_nm : pad_nm;
      if (!instance) tally.share = 0.5;  // the other half is for the wire outside
    }
    for (size_t root = 0; root < tallies.size(); root++) {
      auto [length_nm, gate, diffusion, share] = tallies[root];
      double side_um2 = 2e-6 * length_nm * RULES[layer].thickness;
      if (gate == 0 || side_um2 <= margin * share * gate * antenna_limit(diffusion)) continue;
      Antenna antenna{layer};
      for (auto& segment : net.route)
        if (segment.to.layer <= layer && piece(segment.from) == int(root))
          antenna.segments.push_back(segment);
      return antenna;
    }
  }
  return std::nullopt;
}

class Diodes {
 public:
  struct Added {
    const Instance* instance;
    const Net* net;
  };
  std::vector<Added> added;

  Diodes(Design& design, Grid& grid, Maze& maze)
      : design(design), grid(grid), maze(maze), sites((design.die.y1 / ROW_NM + 1), std::vector<Site>()) {
    for (auto& row : design.rows) {
      auto& line = sites[row.corner.y / ROW_NM];
      line.resize(design.die.x1 / PITCH_X + 2, TAKEN);
      std::fill_n(line.begin() + row.corner.x / PITCH_X, row.sites, row.flipped ? FREE_FLIPPED : FREE);
    }
    for (auto& instance : design.instances)
      if (!instance.master->is_macro) take(instance);
  }

  // A diode's wire may cross another net's, which must then give way. Returns whether any was added.
  bool protect(Net& net) {
    size_t before = added.size();
    while (auto antenna = find_antenna(net)) {
      grid.occupy(net, -1);
      bool found = add_diode(net, *antenna);
      grid.occupy(net, 1);
      if (!found) break;
    }
    return added.size() > before;
  }

 private:
  enum Site : uint8_t { TAKEN, FREE, FREE_FLIPPED };
  static constexpr int ROW_NM = ROW_TRACKS * PITCH_Y, REACH_NM = 30000;

  void take(const Instance& cell) {
    auto& line = sites[cell.corner.y / ROW_NM];
    std::fill_n(line.begin() + cell.corner.x / PITCH_X, cell.master->size.x / PITCH_X, TAKEN);
  }

  // The first of two free sites under a node. A diode's pin fills both.
  std::optional<int> room_under(Node node) const {
    auto& line = sites[node.j / ROW_TRACKS];
    if (node.layer != MET1 || line.empty() || grid[node].no_pad || !line[node.i]) return std::nullopt;
    if (line[node.i + 1]) return node.i;
    return line[node.i - 1] ? std::optional(node.i - 1) : std::nullopt;
  }

  bool add_diode(Net& net, const Antenna& antenna) {
    maze.close_pages();
    for (auto& [from, to] : antenna.segments) maze.open_pages(Rect::between(from.at(), to.at()), REACH_NM);
    maze.begin();
    maze.top_layer = antenna.layer, maze.sharing = 6000;
    for (auto& segment : net.route) segment.each_node([&](Node node) { maze.avoid(node); });
    for (auto& segment : antenna.segments)
      segment.each_node([&](Node node) { maze.start_at(node, 0, Maze::VIA * node.layer); });
    // Well away from the net's other contacts and bends, so that it makes no awkward notch.
    auto finish = [&](Node node) {
      auto crowds = [&](auto& terminal) {
        return Rect::around(node.at(), {2 * PITCH_X, 2 * PITCH_Y}).holds(terminal.chosen.at);
      };
      return room_under(node) && std::ranges::none_of(net.terminals, crowds) ? maze.price_of(node, true)
                                                                             : Maze::FORBIDDEN;
    };
    auto path = maze.run([](Node node) { return Maze::VIA * node.layer; }, finish);
    maze.top_layer = MET4;
    if (!path) return false;

    Node entry = path->front();
    int row = entry.j / ROW_TRACKS;
    design.instances.push_back({design.diode,
                                {*room_under(entry) * PITCH_X, row * ROW_NM},
                                false,
                                sites[row][entry.i] == FREE_FLIPPED});
    const Instance& diode = design.instances.back();
    take(diode);
    Terminal terminal{
        &diode, &design.diode->pins.begin()->second, {}, {Access::BY_CONTACT, entry, entry.at()}};
    for (int i : {0, 1})
      for (int j = 1; j < ROW_TRACKS - 1; j++) {
        Node node = Node::nearest(diode.corner, MET1).moved(i, j);
        if (!grid[node].no_pad) terminal.choices.push_back({Access::BY_CONTACT, node, node.at()});
      }
    net.terminals.push_back(terminal);
    add_path(net.route, *path);
    added.push_back({&diode, &net});
    return true;
  }

  Design& design;
  Grid& grid;
  Maze& maze;
  std::vector<std::vector<Site>> sites;
};
