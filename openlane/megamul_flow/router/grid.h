// What is in the way at each node, and how many nets want it.
//
// A net claims nodes and the gaps between them, such that two nets with no claim in common keep every
// spacing rule. A gap belongs to the node below it or, on met3, to its left.
//   met1        A wire claims its nodes. A via's pad is too tall for another beside it, and claims two gaps.
//   met2, met3  Two wires on one track must end two nodes apart, so a node claims the gap on either side.
//   met4        Its nodes are far enough apart for anything.
#pragma once

#include <memory>

#include "design.h"

constexpr int PAGE = 32;  // nodes on each side: 14.7 by 10.9 µm

struct Cell {
  uint32_t no_wire : 1, no_pad : 1;
  uint32_t node_counted : 1, gap_counted : 1;
  uint32_t node_reserved : 1, gap_reserved : 1;  // for a pin that cannot do without it
  uint32_t node_users : 6, gap_users : 6;
  uint32_t node_history : 7, gap_history : 7;  // rounds in which nets fought over it
};

struct Claim {
  Node node;
  bool is_gap;

  auto operator<=>(const Claim&) const = default;
};

inline Node before(Node node) { return node.layer == MET3 ? node.moved(-1, 0) : node.moved(0, -1); }

template <class Visit>
void each_claim(Node node, bool pad, Visit visit) {
  if (node.layer == MET1 || node.layer == MET4) visit(Claim{node, false});
  if (node.layer == MET2 || node.layer == MET3 || (node.layer == MET1 && pad)) {
    visit(Claim{node, true});
    visit(Claim{before(node), true});
  }
}

template <class Visit>
void each_claim(const Access& access, Visit visit) {
  Node entry = access.entry;
  each_claim(entry, true, visit);
  if (access.kind == Access::BY_VIA) each_claim(entry.moved(0, 0, -1), true, visit);
  // A contact beside its node crowds the next one, and if it is far beside it, the pads above and below that
  // too.
  int shift = access.at.x - entry.at().x, slack = RULES[MET1].half_pad.x - CONTACT.half_above.x;
  bool is_slight = std::abs(shift) <= 50 && access.at.y == entry.at().y;
  if (access.kind == Access::BY_CONTACT && std::abs(shift) > slack)
    each_claim(entry.moved(shift > 0 ? 1 : -1, 0), !is_slight, visit);
}

template <class Visit>
void each_claim(const Net& net, Visit visit) {
  for (auto& terminal : net.terminals) each_claim(terminal.chosen, visit);
  for (auto& segment : net.route)
    segment.each_node([&](Node node) { each_claim(node, segment.is_via(), visit); });
}

// The claims that all ways into a pin have in common.
template <class Visit>
void each_essential_claim(const Terminal& terminal, Visit visit) {
  each_claim(terminal.choices[0], [&](Claim claim) {
    auto needs = [&](const Access& access) {
      bool found = false;
      each_claim(access, [&](Claim other) { found |= other == claim; });
      return found;
    };
    if (std::ranges::all_of(terminal.choices, needs)) visit(claim);
  });
}

class Grid {
 public:
  const int columns, rows;  // of pages

  // Pages deep inside a macro share one that is all blocked. They are most of a chip.
  explicit Grid(const Design& design)
      : columns(design.die.x1 / PITCH_X / PAGE + 2), rows(design.die.y1 / PITCH_Y / PAGE + 2) {
    solid = new_page(Cell{1, 1});
    pages.assign(columns * rows, nullptr);
    for (auto& instance : design.instances)
      if (instance.master->is_macro) {
        Rect inside = instance.outline().grown(-3000);
        each_page(inside, [&](int page) { pages[page] = inside.holds(outline(page)) ? solid : pages[page]; });
      }
    for (auto& page : pages) page = page ? page : new_page(Cell{});

    const int far = 3 * PAGE * PITCH_X, rim = 500;  // a neighbour may abut, and a search looks two nodes on
    Rect die = design.die;
    for (int layer = MET1; layer < LAYERS; layer++)
      for (Rect side : {Rect{0, 0, die.x1, rim}, Rect{0, 0, rim, die.y1},
                        Rect{0, die.y1 - rim, die.x1 + far, die.y1 + far},
                        Rect{die.x1 - rim, 0, die.x1 + far, die.y1 + far}})
        block({layer, side}, WIDE_SPACING);
    for (auto& shape : design.supplies) block(shape);
    for (auto& instance : design.instances) block(instance);
  }

  int page_of(Node node) const { return node.j / unsigned(PAGE) * columns + node.i / unsigned(PAGE); }
  static int place_in_page(Node node) {
    return ((node.j & (PAGE - 1)) * PAGE + (node.i & (PAGE - 1))) * LAYERS + node.layer;
  }
  Node corner_of(int page) const { return {page % columns * PAGE, page / columns * PAGE, MET1}; }
  bool is_open(int page) const { return pages[page] != solid; }
  Cell& operator[](Node node) const { return pages[page_of(node)][place_in_page(node)]; }
  int users(Claim claim) const {
    return claim.is_gap ? (*this)[claim.node].gap_users : (*this)[claim.node].node_users;
  }

  bool is_reserved(Claim claim) const {
    return claim.is_gap ? (*this)[claim.node].gap_reserved : (*this)[claim.node].node_reserved;
  }

  // No wire may take a reserved claim, so a net's own are released while it is routed.
  void reserve(const Terminal& terminal, bool reserved) {
    each_essential_claim(terminal, [&](Claim claim) {
      if (claim.is_gap) (*this)[claim.node].gap_reserved = reserved;
      else (*this)[claim.node].node_reserved = reserved;
    });
  }

  void block(Shape shape, int spacing = 0) {
    const LayerRule& rule = RULES[shape.layer];
    spacing = std::max(spacing, rule.spacing);
    Rect reach = shape.rect.grown(spacing + 200), no_wire = shape.rect.grown(spacing + rule.half_width - 1);
    Node low = Node::nearest({reach.x0, reach.y0}, 0), high = Node::nearest({reach.x1, reach.y1}, 0);
    each_page(reach, [&](int page) {
      if (!is_open(page)) return;
      Node corner = corner_of(page);
      for (int j = std::max(low.j, corner.j); j <= std::min(high.j, corner.j + PAGE - 1); j++)
        for (int i = std::max(low.i, corner.i); i <= std::min(high.i, corner.i + PAGE - 1); i++) {
          Node node{i, j, shape.layer};
          Cell& cell = (*this)[node];
          cell.no_wire |= no_wire.holds(node.at());
          cell.no_pad = cell.no_pad || cell.no_wire ||
                        shape.rect.nearer(Rect::around(node.at(), rule.half_pad), spacing);
          if (shape.layer != MET1) cell.no_wire = cell.no_pad;  // so that a notch there can always be filled
        }
    });
  }

  // Count a net in, or with -1 out. Claims that it now shares are added to `contested`.
  void occupy(const Net& net, int change) {
    each_claim(net, [&](Claim claim) {
      Cell& cell = (*this)[claim.node];
      if (claim.is_gap ? cell.gap_counted : cell.node_counted) return;
      if (claim.is_gap) cell.gap_counted = 1, cell.gap_users += change;
      else cell.node_counted = 1, cell.node_users += change;
      counted.push_back(&cell);
      if (change > 0 && users(claim) > 1) contested.push_back(claim);
    });
    for (Cell* cell : counted) cell->gap_counted = cell->node_counted = 0;
    counted.clear();
  }

  // Make a claim dearer for good.
  void remember(Claim claim, int rounds = 1) {
    Cell& cell = (*this)[claim.node];
    if (claim.is_gap) cell.gap_history = std::min(127, cell.gap_history + rounds);
    else cell.node_history = std::min(127, cell.node_history + rounds);
  }

  // Makes the two tracks on either side of a net's long wires dear. Most of a wire's capacitance is otherwise
  // to its neighbours, whose switching then moves the clock by more than hold can bear.
  void keep_clear(const Net& net) {
    for (auto& segment : net.route) {
      int layer = segment.from.layer, pitch = layer < MET3 ? 1 : 2;
      bool is_level = segment.from.j == segment.to.j;
      if (segment.to.i - segment.from.i + segment.to.j - segment.from.j < 8) continue;
      segment.each_node([&](Node node) {
        for (int tracks : {-2, -1, 1, 2}) {
          Node beside = is_level ? node.moved(0, pitch * tracks) : node.moved(pitch * tracks, 0);
          if (beside.i > 0 && beside.j > 0 && is_open(page_of(beside)))
            remember({beside, layer == MET2 || layer == MET3}, std::abs(tracks) == 1 ? 5 : 2);
        }
      });
    }
  }

  template <class Visit>
  void each_page(Rect area, Visit visit) const {
    const int width = PAGE * PITCH_X, height = PAGE * PITCH_Y;
    for (int row = std::max(area.y0 / height, 0); row <= std::min(area.y1 / height, rows - 1); row++)
      for (int column = std::max(area.x0 / width, 0); column <= std::min(area.x1 / width, columns - 1);
           column++)
        visit(row * columns + column);
  }

  Rect outline(int page) const {
    Node corner = corner_of(page);
    return Rect::between(corner.at(), corner.moved(PAGE - 1, PAGE - 1).at());
  }

  std::vector<Claim> contested;

 private:
  Cell* new_page(Cell fill) { return storage.emplace_back(PAGE * PAGE * LAYERS, fill).data(); }

  void block(const Instance& instance) {
    if (instance.master->is_macro) {
      for (int layer = MET1; layer < LAYERS; layer++) block({layer, instance.outline()}, WIDE_SPACING);
      return;
    }
    for (auto& shape : instance.master->inner_metal) block({shape.layer, instance.placed(shape.rect)});
    for (auto& [name, pin] : instance.master->pins)
      for (auto& shape : pin.shapes)
        if (shape.layer != LI1) block({shape.layer, instance.placed(shape.rect)});
  }

  std::deque<std::vector<Cell>> storage;
  std::vector<Cell*> pages, counted;
  Cell* solid;
};
