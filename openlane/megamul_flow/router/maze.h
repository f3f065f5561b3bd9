// The cheapest way over the grid, within a set of pages. A cost of 1 is 20 nm of wire.
#pragma once

#include <optional>
#include <queue>

#include "grid.h"

class Maze {
 public:
  static constexpr int FORBIDDEN = 1 << 24;

  int sharing = 0;  // the price of a claim that another net holds
  int top_layer = MET4;

  explicit Maze(const Grid& grid) : grid(grid), marks_of(grid.columns * grid.rows) {}

  void close_pages() {
    for (int page : opened) marks_of[page] = nullptr;
    opened.clear();
  }

  void open_pages(Rect area, int margin) {
    grid.each_page(area.grown(margin), [&](int page) {
      if (marks_of[page] || !grid.is_open(page)) return;
      if (opened.size() == pool.size()) pool.emplace_back(PAGE * PAGE * LAYERS);
      marks_of[page] = pool[opened.size()].data();
      opened.push_back(page);
    });
  }

  int price(Claim claim) const {
    Cell cell = grid[claim.node];
    if (claim.is_gap ? cell.gap_reserved : cell.node_reserved) return FORBIDDEN;
    int users = claim.is_gap ? cell.gap_users : cell.node_users;
    int history = claim.is_gap ? cell.gap_history : cell.node_history;
    return HISTORY * history + users * sharing * (4 + history) / 4;
  }

  template <class... Claimant>
  int price_of(const Claimant&... claimant) const {
    int total = 0;
    each_claim(claimant..., [&](Claim claim) { total += price(claim); });
    return total;
  }

  void begin() { search++, open = {}; }

  // A node that the path may not cross, since it would close a loop.
  void avoid(Node node) {
    if (Mark* mark = find(node)) *mark = {search, START, true, 0, 0};
  }

  void start_at(Node node, int cost, int ahead) {
    if (Mark* mark = find(node)) *mark = {search, START, false, 0, cost}, open.push({cost + ahead, node});
  }

  // The path from its end back to its start. `ahead` guesses the rest of the way from a node, and `finish`
  // gives the price of ending there, or FORBIDDEN.
  template <class Ahead, class Finish>
  std::optional<std::vector<Node>> run(Ahead ahead, Finish finish) {
    Entry best{INT32_MAX};
    while (!open.empty() && open.top().rank < best.rank) {
      Node node = open.top().node;
      open.pop();
      Mark& mark = *find(node);
      if (mark.closed) continue;
      mark.closed = true;
      if (int last = finish(node); last < FORBIDDEN && mark.cost + last < best.rank)
        best = {mark.cost + last, node};
      for (unsigned move = EAST; move <= DOWN; move++) {
        Node next = after(node, move, 1);
        int cost = mark.cost + step_price(node, next, move);
        if (cost >= FORBIDDEN) continue;
        if (move < UP || next.layer != MET3) {
          reach(next, move, 0, cost, ahead);
        } else if (Mark* landing = find(next);
                   landing && (landing->search != search || landing->move != START)) {
          // Two pads on top of each other are under met3's least area, so a via to it includes a step along
          // it.
          for (unsigned slide : {EAST, WEST})
            reach(after(next, slide, 1), move, slide == EAST ? 1 : -1,
                  cost + step_price(next, after(next, slide, 1), slide), ahead);
        }
      }
    }
    if (best.rank == INT32_MAX) return std::nullopt;
    std::vector<Node> path{best.node};
    for (Mark* mark = find(best.node); mark->move != START; mark = find(path.back())) {
      if (mark->slide) path.push_back(path.back().moved(-mark->slide, 0));
      path.push_back(after(path.back(), mark->move, -1));
    }
    return path;
  }

  static constexpr int STEP_X = PITCH_X / 20, STEP_Y = PITCH_Y / 20, VIA = 70;

 private:
  enum Move : unsigned { EAST, WEST, NORTH, SOUTH, UP, DOWN, START };
  static constexpr int JOG = 4, HISTORY = 25;

  struct Mark {
    uint32_t search : 26, move : 3, closed : 1;
    int slide : 2;
    int cost;
  };

  struct Entry {
    int rank;
    Node node;
    bool operator<(const Entry& other) const { return rank > other.rank; }
  };

  static Node after(Node node, unsigned move, int times) {
    int sign = move % 2 ? -times : times;
    if (move <= WEST) return node.moved(sign, 0);
    return move <= SOUTH ? node.moved(0, node.layer == MET4 ? 2 * sign : sign) : node.moved(0, 0, sign);
  }

  Mark* find(Node node) const {
    Mark* marks = marks_of[grid.page_of(node)];
    return marks ? marks + Grid::place_in_page(node) : nullptr;
  }

  template <class Ahead>
  void reach(Node node, unsigned move, int slide, int cost, Ahead& ahead) {
    Mark* mark = cost < FORBIDDEN ? find(node) : nullptr;
    if (!mark || (mark->search == search && (mark->closed || mark->cost <= cost))) return;
    *mark = {search, move, false, slide, cost};
    open.push({cost + ahead(node), node});
  }

  int step_price(Node node, Node next, unsigned move) const {
    if (move >= UP) {
      if (next.layer < MET1 || next.layer > top_layer || !next.on_track()) return FORBIDDEN;
      if (grid[node].no_pad || grid[next].no_pad) return FORBIDDEN;
      return VIA + price_of(next, true) +
             (node.layer == MET1 ? price({node, true}) + price({before(node), true}) : 0);
    }
    bool across = move <= WEST, jog = across != RULES[node.layer].horizontal;
    if ((jog && node.layer >= MET3) || grid[next].no_wire) return FORBIDDEN;
    int length = across ? STEP_X : STEP_Y;
    if (jog) return JOG * length + price_of(next, false);
    if (node.layer == MET1) return length + price({next, false});
    if (node.layer == MET4) return 2 * length + price({next, false});
    return length + price({move % 2 ? before(next) : next, true});
  }

  const Grid& grid;
  std::vector<Mark*> marks_of;
  std::deque<std::vector<Mark>> pool;
  std::vector<int> opened;
  std::priority_queue<Entry> open;
  uint32_t search = 0;
};

// Adds a path to a route as straight pieces. A wire that it branches from is split there.
inline void add_path(std::vector<Segment>& route, const std::vector<Node>& path) {
  Node branch = path.back();
  for (size_t number = 0, count = route.size(); number < count; number++) {
    auto [from, to] = route[number];
    bool inside = from.layer == branch.layer && to.layer == branch.layer && from < branch && branch < to &&
                  Rect::between(from.at(), to.at()).holds(branch.at());
    if (inside) route[number].to = branch, route.push_back({branch, to});
  }
  auto heading = [&](size_t at) { return path[at + 1].moved(-path[at].i, -path[at].j, -path[at].layer); };
  for (size_t first = 0, last = 1; last < path.size(); last++)
    if (last + 1 == path.size() || heading(last) != heading(first) || heading(first).layer) {
      Segment piece{std::min(path[first], path[last]), std::max(path[first], path[last])};
      if (route.empty() || route.back() != piece)
        route.push_back(piece);  // a step on met3 may be there and back
      first = last;
    }
}
