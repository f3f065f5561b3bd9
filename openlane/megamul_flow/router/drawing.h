// A net's metal as rectangles, with patches in its notches, and as DEF.
#pragma once

#include <ostream>

#include "access.h"
#include "holes.h"

class Drawing {
 public:
  // Places where the net is too near itself and no patch will do. It must take another way.
  std::vector<Node> awkward;

  explicit Drawing(const Net& net) {
    for (auto [from, to] : net.route) {
      if (from.layer != to.layer) add_via(from.layer, from.at());
      else add_wire(from.layer, from.at(), to.at());
    }
    for (auto& terminal : net.terminals) add_access(terminal);
    for (int layer = MET1; layer < LAYERS; layer++) fill_notches(layer), find_small_holes(layer);
    for (auto& pad : metal[MET3]) {  // alone, it is under the least area
      auto extends = [&](const Metal& wire) {
        return wire.rect.x1 - wire.rect.x0 > PITCH_X && wire.rect.nearer(pad.rect, 1);
      };
      if (std::ranges::none_of(metal[MET3], extends)) awkward.push_back(Node::nearest(pad.anchor, MET3));
    }
    for (size_t a = 0; a < contacts.size(); a++)
      for (size_t b = 0; b < a; b++)
        if (Rect::around(contacts[a], {CONTACT_PITCH - 1, CONTACT_PITCH - 1}).holds(contacts[b]))
          for (Point at : {contacts[a], contacts[b]}) awkward.push_back(Node::nearest(at, MET1));
  }

  void write(std::ostream& out) const {
    const char* opening = "\n + ROUTED ";
    for (auto& part : parts) {
      out << opening << (part.layer == LI1 ? "li1" : RULES[part.layer].name) << " ( " << part.at.x << ' '
          << part.at.y << " ) ";
      if (part.via) out << part.via;
      else if (part.is_patch)
        out << "RECT ( " << part.patch.x0 - part.at.x << ' ' << part.patch.y0 - part.at.y << ' '
            << part.patch.x1 - part.at.x << ' ' << part.patch.y1 - part.at.y << " )";
      else out << "( " << part.to.x << ' ' << part.to.y << " )";
      opening = "\n NEW ";
    }
  }

  int64_t length() const {
    int64_t total = 0;
    for (auto& part : parts) total += std::abs(part.to.x - part.at.x) + std::abs(part.to.y - part.at.y);
    return total;
  }

 private:
  struct Part {
    int layer;
    Point at, to;
    const char* via = nullptr;
    bool is_patch = false;
    Rect patch = {};
  };

  struct Metal {
    Rect rect;
    Point anchor;  // a point of the route, since DEF hangs each patch on one
    bool is_ours = true;
  };

  void add_wire(int layer, Point from, Point to) {
    if (from == to) return;
    parts.push_back({layer, from, to});
    metal[layer].push_back({Rect::between(from, to).grown(RULES[layer].half_width), from});
  }

  void add_via(int below, Point at) {
    const ViaRule& via = below == LI1 ? CONTACT : VIA_ABOVE[below];
    parts.push_back({below, at, at, via.name});
    if (below == LI1) contacts.push_back(at);
    else metal[below].push_back({Rect::around(at, via.half_below), at});
    metal[below + 1].push_back({Rect::around(at, via.half_above), at});
  }

  void add_access(const Terminal& terminal) {
    const Access& access = terminal.chosen;
    Point entry = access.entry.at(), corner = stub_corner(access);
    if (access.kind == Access::BY_VIA) {
      add_via(MET1, entry);
      for (auto& shape : terminal.pin->shapes)
        if (shape.layer == MET1) metal[MET1].push_back({terminal.instance->placed(shape.rect), entry, false});
      return;
    }
    if (access.kind == Access::BY_CONTACT) add_via(LI1, access.at), corner = {access.at.x, entry.y};
    add_wire(access.entry.layer, access.at, corner);
    add_wire(access.entry.layer, corner, entry);
  }

  void fill_notches(int layer) {
    auto& shapes = metal[layer];
    const int spacing = RULES[layer].spacing, width = 2 * RULES[layer].half_width;
    for (size_t a = 0; a < shapes.size(); a++)  // patches join the list, and are checked in their turn
      for (size_t b = 0; b < a; b++) {
        Rect one = shapes[a].rect, other = shapes[b].rect;
        Point gap = one.gap(other);
        if (gap.x >= spacing || gap.y >= spacing || !(shapes[a].is_ours || shapes[b].is_ours)) continue;
        Rect between = one.towards(other);
        bool touch = gap.x <= 0 && gap.y <= 0, faces = std::min(gap.x, gap.y) < 0;
        bool narrow = std::min(gap.x, gap.y) > -width;
        if (touch ? !narrow : !one.nearer(other, spacing)) continue;
        bool covered = false, supported = false;
        for (size_t c = 0; c < shapes.size(); c++)
          if (c != a && c != b)
            covered |= shapes[c].rect.holds(between), supported |= shapes[c].rect.nearer(between, 1);
        if (covered) continue;
        if (narrow && !supported) {
          awkward.push_back(Node::nearest(between.centre(), layer));
        } else if (faces && !touch) {
          Point anchor = shapes[a].anchor;
          parts.push_back({layer, anchor, anchor, nullptr, true, between});
          shapes.push_back({between, anchor});
        }
      }
  }

  // A hole has shapes that face each other across it, and with the notches filled it cannot be a long slit.
  void find_small_holes(int layer) {
    auto& shapes = metal[layer];
    const int least = RULES[layer].least_hole, longest = least / RULES[layer].spacing;
    for (size_t a = 0; a < shapes.size(); a++)
      for (size_t b = 0; b < a; b++) {
        Point gap = shapes[a].rect.gap(shapes[b].rect);
        if (gap.y >= 0 || gap.x <= 0 || gap.x >= longest) continue;
        Rect window = shapes[a].rect.towards(shapes[b].rect).grown(longest);
        std::vector<Rect> near;
        for (auto& shape : shapes)
          if (shape.rect.nearer(window, 1)) near.push_back(shape.rect);
        if (near.size() < 4) continue;  // a ring takes four
        for (Point centre : small_holes(near, window, least))
          if (Node place = Node::nearest(centre, layer); !std::ranges::count(awkward, place))
            awkward.push_back(place);
      }
  }

  std::vector<Part> parts;
  std::vector<Metal> metal[LAYERS];
  std::vector<Point> contacts;
};
