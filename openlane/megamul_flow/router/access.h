// The ways from the grid into each pin.
#pragma once

#include <functional>

#include "grid.h"

// Whether the pin's shapes cover a rectangle between them.
inline bool covers(const Pin& pin, int layer, Rect wanted) {
  const int step = 5;  // the manufacturing grid
  auto touches = [&](const Shape& shape) { return shape.layer == layer && shape.rect.nearer(wanted, 1); };
  if (std::ranges::none_of(pin.shapes, touches)) return false;
  for (int x = wanted.x0; x < wanted.x1; x += step)
    for (int y = wanted.y0; y < wanted.y1; y += step)
      if (std::ranges::none_of(pin.shapes, [&](auto& s) {
            return s.layer == layer && s.rect.holds(Rect{x, y, x + step, y + step});
          }))
        return false;
  return true;
}

inline bool clears_cell_metal(const Master& master, const Pin* own, Rect pad) {
  auto clears = [&](const Shape& shape) {
    return shape.layer != MET1 || !shape.rect.nearer(pad, RULES[MET1].spacing);
  };
  for (auto& [name, pin] : master.pins)
    if (&pin != own && !std::ranges::all_of(pin.shapes, clears)) return false;
  const int border = RULES[MET1].spacing / 2;
  return std::ranges::all_of(master.inner_metal, clears) && pad.x0 >= border &&
         pad.x1 <= master.size.x - border;
}

inline bool is_on_met1(const Pin& pin) {
  return std::ranges::any_of(pin.shapes, [](auto& shape) { return shape.layer == MET1; });
}

// For each node over a cell, the nearest place at which a via lands on the pin.
inline void find_landings(const Master& master, Pin& pin) {
  auto contact_near = [&](Point node) {
    const int slack = RULES[MET1].half_pad.y - CONTACT.half_above.y;
    for (int shift = 0; shift < PITCH_X / 2; shift += 5)
      for (int dy : {0, slack, -slack})
        for (int dx : {shift, -shift}) {
          Point at{node.x + dx, node.y + dy};
          if (covers(pin, LI1, Rect::around(at, CONTACT.half_below)) &&
              clears_cell_metal(master, nullptr, Rect::around(at, CONTACT.half_above)))
            return pin.landings.push_back(at);
        }
  };
  for (int i = 0; i < master.size.x / PITCH_X; i++)
    for (int j = 1; j < ROW_TRACKS - 1; j++) {
      Point at = Node{i, j}.at();
      if (!is_on_met1(pin)) contact_near(at);
      else if (covers(pin, MET1, Rect::around(at, {70, 70})) &&
               clears_cell_metal(master, &pin, Rect::around(at, RULES[MET1].half_pad)))
        pin.landings.push_back(at);
    }

  // A pin between the tracks keeps only its best ways in. Given worse ones too, two such pins side by side
  // take turns to block each other.
  auto shift = [](Point at) { return std::abs(at.x - Node::nearest(at, MET1).at().x); };
  int least = PITCH_X;
  for (Point at : pin.landings) least = std::min(least, shift(at));
  if (least > 15) std::erase_if(pin.landings, [&](Point at) { return shift(at) > least + 30; });
}

// A stub runs straight out of its pin, then sideways to the track.
inline Point stub_corner(const Access& stub) {
  Point entry = stub.entry.at();
  return RULES[stub.entry.layer].horizontal ? Point{entry.x, stub.at.y} : Point{stub.at.x, entry.y};
}

// The stubs from the ports into the die, or from one macro's pins out of it.
class Fan {
 public:
  void add(Terminal& terminal, Rect outline) {
    Shape pin = terminal.pin->shapes.at(0);
    if (terminal.instance) pin.rect = terminal.instance->placed(pin.rect);
    Point at = pin.rect.centre(), middle = outline.centre();
    at = {at.x / 5 * 5, at.y / 5 * 5};
    bool across = RULES[pin.layer].horizontal;
    int away = (across ? at.x > middle.x : at.y > middle.y) == bool(terminal.instance) ? 1 : -1;
    Point tip{at.x + across * away * LONGEST, at.y + !across * away * LONGEST};
    stubs.push_back(
        {&terminal, pin.layer, at, away, {Rect::between(at, tip).grown(RULES[pin.layer].half_width)}});
  }

  // Pins may be nearer each other than tracks are, so each stub leaves those after it a straight way out.
  void draw(Grid& grid) {
    std::ranges::sort(stubs, {}, &Stub::at);
    for (auto& stub : stubs)
      if (!draw(grid, stub))
        throw std::runtime_error("the pin at " + std::to_string(stub.at.x) + " " + std::to_string(stub.at.y) +
                                 " is walled in");
  }

 private:
  static constexpr int LONGEST = 6000;

  struct Stub {
    Terminal* terminal;
    int layer;
    Point at;
    int away;
    std::vector<Rect> taken;
  };

  bool draw(Grid& grid, Stub& stub) {
    const LayerRule& rule = RULES[stub.layer];
    Point stride{stub.layer == MET4 ? 2 : 1, stub.layer >= MET3 ? 2 : 1};
    Point out = rule.horizontal ? Point{stub.away, 0} : Point{0, stub.away * stride.y};
    Point aside = rule.horizontal ? Point{0, stride.y} : Point{stride.x, 0};
    Node nearest{(stub.at.x + (stride.x - 1) * PITCH_X / 2) / (stride.x * PITCH_X) * stride.x,
                 (stub.at.y + (stride.y - 1) * PITCH_Y / 2) / (stride.y * PITCH_Y) * stride.y, stub.layer};
    for (int steps = 1; steps * (std::abs(out.x) * PITCH_X + std::abs(out.y) * PITCH_Y) < LONGEST; steps++)
      for (int tracks : {0, -1, 1, -2}) {
        Node entry = nearest.moved(steps * out.x + tracks * aside.x, steps * out.y + tracks * aside.y);
        Node beyond = entry.moved(out.x, out.y);
        if (entry.i < 0 || entry.j < 0 || grid[entry].no_pad) continue;
        Access access{Access::BY_STUB, entry, stub.at};
        Point corner = stub_corner(access);
        std::vector<Rect> taken{Rect::between(stub.at, corner).grown(rule.half_width),
                                Rect::between(corner, entry.at()).grown(rule.half_width),
                                Rect::around(entry.at(), rule.half_pad),
                                Rect::around(beyond.at(), rule.half_pad)};
        if (!is_clear(stub, taken)) continue;
        Cell at_entry = grid[entry], after_entry = grid[beyond];
        for (Rect wire : {taken[0], taken[1]}) grid.block({stub.layer, wire});
        grid[entry] = at_entry, grid[beyond] = after_entry;
        stub.taken = taken, stub.terminal->choices = {access};
        return true;
      }
    return false;
  }

  bool is_clear(const Stub& stub, const std::vector<Rect>& wanted) const {
    for (auto& other : stubs)
      if (&other != &stub && other.layer == stub.layer)
        for (Rect theirs : other.taken)
          for (Rect ours : wanted)
            if (theirs.grown(RULES[stub.layer].spacing - 1).nearer(ours, 1)) return false;
    return true;
  }

  std::vector<Stub> stubs;
};

// A pin gives up the ways in that would wall in a neighbour, which may leave it more to reserve itself.
inline void reserve_accesses(Design& design, Grid& grid) {
  auto is_free = [&](const Access& access) {
    bool free = true;
    each_claim(access, [&](Claim claim) { free &= !grid.is_reserved(claim); });
    return free;
  };
  for (int pass = 0; pass < 3; pass++)
    for (auto& net : design.nets)
      for (auto& terminal : net.terminals) {
        if (pass) grid.reserve(terminal, false);
        if (std::ranges::any_of(terminal.choices, is_free))
          std::erase_if(terminal.choices, std::not_fn(is_free));
        grid.reserve(terminal, true);
      }
}

inline void find_accesses(Design& design, Grid& grid) {
  std::unordered_map<const Instance*, Fan> fans;
  for (auto& net : design.nets)
    for (auto& terminal : net.terminals) {
      if (!terminal.instance || terminal.instance->master->is_macro) {
        fans[terminal.instance].add(terminal, terminal.instance ? terminal.instance->outline() : design.die);
        continue;
      }
      Pin& pin = *terminal.pin;
      if (pin.landings.empty()) find_landings(*terminal.instance->master, pin);
      bool by_via = is_on_met1(pin);
      for (Point landing : pin.landings) {
        Point at = terminal.instance->placed(landing);
        terminal.choices.push_back(
            {by_via ? Access::BY_VIA : Access::BY_CONTACT, Node::nearest(at, by_via ? MET2 : MET1), at});
      }
    }
  for (auto& [owner, fan] : fans) fan.draw(grid);
  for (auto& net : design.nets)
    for (auto& terminal : net.terminals) {
      std::erase_if(terminal.choices, [&](auto& access) { return grid[access.entry].no_wire; });
      if (terminal.choices.empty())
        throw std::runtime_error("no way into " +
                                 (terminal.instance ? terminal.instance->master->name : "a port") + " for " +
                                 net.name);
      // Passing wires should keep off a pin that has few ways in.
      if (terminal.choices.size() <= 3)
        for (auto& access : terminal.choices)
          for (int layer : {access.entry.layer, std::max<int>(access.entry.layer, MET2)})
            each_claim(Node{access.entry.i, access.entry.j, layer}, false,
                       [&](Claim claim) { grid.remember(claim); });
    }
  reserve_accesses(design, grid);
}
