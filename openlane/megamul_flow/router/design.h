// A placed design, as scripts/routing_problem.tcl lists it, and the routes that its nets have so far.
#pragma once

#include <algorithm>
#include <deque>
#include <istream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "rules.h"

struct Shape {
  int layer;
  Rect rect;
};

struct Pin {
  std::vector<Shape> shapes;
  double gate_um2 = 0, diffusion_um2 = 0;
  std::vector<Point> landings;  // where a via can land, in a standard cell
};

struct Master {
  std::string name;
  Point size;
  bool is_macro;
  std::unordered_map<std::string, Pin> pins;
  std::vector<Shape> inner_metal;
};

struct Instance {
  Master* master;
  Point corner;
  bool flip_x, flip_y;

  Point placed(Point p) const {
    return {corner.x + (flip_x ? master->size.x - p.x : p.x),
            corner.y + (flip_y ? master->size.y - p.y : p.y)};
  }
  Rect placed(Rect r) const { return Rect::between(placed(Point{r.x0, r.y0}), placed(Point{r.x1, r.y1})); }
  Rect outline() const { return placed(Rect{0, 0, master->size.x, master->size.y}); }
};

// One way from the grid to a pin: a contact down to li1, a via down to met1, or a wire to a pin at an edge.
struct Access {
  enum Kind { BY_CONTACT, BY_VIA, BY_STUB } kind;
  Node entry;
  Point at;
};

struct Terminal {
  const Instance* instance;  // none for a port
  Pin* pin;
  std::vector<Access> choices;
  Access chosen;
  bool is_new = false;  // to a route that was kept from an earlier run, which does not reach it yet
};

// A straight wire or one via, from the lesser node to the greater.
struct Segment {
  Node from, to;

  auto operator<=>(const Segment&) const = default;
  bool is_via() const { return from.layer != to.layer; }
  template <class Visit>
  void each_node(Visit visit) const {
    int di = from.i < to.i, dj = (from.j < to.j) * (from.layer == MET4 ? 2 : 1);
    for (Node node = from; node != to; node = node.moved(di, dj, is_via())) visit(node);
    visit(to);
  }
};

struct Net {
  std::string name;
  bool is_clock;
  std::vector<Terminal> terminals;  // the driver first
  std::vector<int> corridor;        // a page and a direction each, as the planner numbers them
  std::vector<Segment> route;
  std::vector<Node> awkward;  // as its drawing found
  bool routed = false;
  int attempts = 0;

  bool has_new_terminal() const { return std::ranges::any_of(terminals, &Terminal::is_new); }
  bool is_trunk() const { return is_clock && terminals.size() <= 10; }  // of the clock tree, above its leaves
  int half_perimeter() const {
    Point first = terminals[0].choices[0].at;
    Rect box = Rect::between(first, first);
    for (auto& terminal : terminals) box = box.with(terminal.choices[0].at);
    return box.x1 - box.x0 + box.y1 - box.y0;
  }
};

struct Row {
  Point corner;
  int sites;
  bool flipped;
};

struct Design {
  Rect die;
  std::unordered_map<std::string, Master> masters;
  Master* diode;
  std::deque<Instance> instances;
  std::deque<Pin> ports;
  std::vector<Row> rows;
  std::vector<Shape> supplies;
  std::vector<Net> nets;
};

inline std::istream& operator>>(std::istream& in, Point& p) { return in >> p.x >> p.y; }
inline std::istream& operator>>(std::istream& in, Rect& r) { return in >> r.x0 >> r.y0 >> r.x1 >> r.y1; }
inline std::istream& operator>>(std::istream& in, Shape& shape) { return in >> shape.layer >> shape.rect; }

template <class Value>
Value next(std::istream& in) {
  Value value;
  if (!(in >> value)) throw std::runtime_error("the routing problem is cut short");
  return value;
}

// Each line is a keyword and its values. It belongs to the last master, pin or net before it.
inline void read_design(std::istream& in, Design& design) {
  Master* master = nullptr;
  Pin* pin = nullptr;
  for (std::string word; in >> word;) {
    if (word == "terminal") {
      const Instance& instance = design.instances.at(next<int>(in));
      design.nets.back().terminals.push_back({&instance, &instance.master->pins.at(next<std::string>(in))});
    } else if (word == "instance") {
      Master* kind = &design.masters.at(next<std::string>(in));
      design.instances.push_back({kind, next<Point>(in), next<bool>(in), next<bool>(in)});
    } else if (word == "supply") {
      design.supplies.push_back(next<Shape>(in));
    } else if (word == "net") {
      design.nets.push_back({next<std::string>(in), next<bool>(in)});
    } else if (word == "port") {
      design.ports.push_back({{next<Shape>(in)}});
      design.nets.back().terminals.push_back({nullptr, &design.ports.back()});
    } else if (word == "master") {
      auto name = next<std::string>(in);
      master = &(design.masters[name] = {name, next<Point>(in), next<bool>(in)});
    } else if (word == "pin") {
      pin = &master->pins[next<std::string>(in)];
      in >> pin->gate_um2 >> pin->diffusion_um2;
    } else if (word == "shape") {
      pin->shapes.push_back(next<Shape>(in));
    } else if (word == "inner") {
      master->inner_metal.push_back(next<Shape>(in));
    } else if (word == "row") {
      design.rows.push_back({next<Point>(in), next<int>(in), next<bool>(in)});
    } else if (word == "diode") {
      design.diode = &design.masters.at(next<std::string>(in));
    } else if (word == "die") {
      in >> design.die;
    } else {
      throw std::runtime_error("the routing problem has an unknown line: " + word);
    }
  }
}
