// Routes as they are in memory, so that a later run can keep those of the nets that have not changed.
#pragma once

#include <ostream>

#include "grid.h"

template <class Item>
void write_items(std::ostream& out, const Item* items, size_t count) {
  out.write(reinterpret_cast<const char*>(&count), sizeof count);
  out.write(reinterpret_cast<const char*>(items), count * sizeof(Item));
}

template <class Item>
std::vector<Item> read_items(std::istream& in) {
  size_t count = 0;
  in.read(reinterpret_cast<char*>(&count), sizeof count);
  std::vector<Item> items(count);
  in.read(reinterpret_cast<char*>(items.data()), count * sizeof(Item));
  return items;
}

inline void save_routes(std::ostream& out, const Design& design) {
  for (auto& net : design.nets) {
    std::vector<Access> accesses;
    for (auto& terminal : net.terminals) accesses.push_back(terminal.chosen);
    write_items(out, net.name.data(), net.name.size());
    write_items(out, accesses.data(), accesses.size());
    write_items(out, net.route.data(), net.route.size());
  }
}

// A route is kept if nothing has come in its way, and it still ends on just the net's pins. So is one that
// has lost a pin at an edge to a delay cell: it came through a full channel, where it would not find another
// way.
inline void restore_routes(std::istream& in, Design& design, Grid& grid) {
  std::unordered_map<std::string, Net*> nets;
  for (auto& net : design.nets) nets[net.name] = &net;
  while (in.peek() != EOF) {
    auto name = read_items<char>(in);
    auto accesses = read_items<Access>(in);
    auto route = read_items<Segment>(in);
    Net* net = nets[{name.begin(), name.end()}];
    if (!net) continue;
    size_t lost = accesses.size(),
           lost_at_edge = std::ranges::count(accesses, Access::BY_STUB, &Access::kind);
    for (auto& terminal : net->terminals) {
      auto same = [](const Access& a, const Access& b) { return a.at == b.at && a.entry == b.entry; };
      auto found = std::ranges::find_first_of(terminal.choices, accesses, same);
      terminal.is_new = found == terminal.choices.end();
      terminal.chosen = terminal.is_new ? terminal.choices[0] : *found;
      if (!terminal.is_new) lost--, lost_at_edge -= found->kind == Access::BY_STUB;
    }
    bool fits = net->has_new_terminal() ? lost_at_edge && !net->terminals[0].is_new : !lost;
    for (auto& segment : route)
      segment.each_node(
          [&](Node node) { fits = fits && !(segment.is_via() ? grid[node].no_pad : grid[node].no_wire); });
    if (!fits) continue;
    net->route = route, net->routed = true;
    grid.occupy(*net, 1);
    if (net->is_trunk()) grid.keep_clear(*net);
  }
}
