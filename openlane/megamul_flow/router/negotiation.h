// Detailed routing by negotiation: nets may share a claim, at a price that rises until none do.
#pragma once

#include <ctime>
#include <utility>

#include "drawing.h"
#include "wiring.h"

class Negotiation {
 public:
  Negotiation(Design& design, Grid& grid, Maze& maze) : design(design), grid(grid), maze(maze) {}

  // Routes these nets, and again any net that they get in the way of. Returns the disputes that are left.
  size_t settle(std::vector<Net*> nets) {
    double sharing = FIRST_SHARING;
    std::pair<size_t, int> fewest{SIZE_MAX, 0};  // disputes, and the first round that had so few
    for (int round = 0;; round++, sharing = std::min(sharing * 1.2, LAST_SHARING)) {
      maze.sharing = sharing;
      size_t disputes = 0;
      for (Net* net : nets) {
        if (net->routed && !is_disputed(*net)) continue;
        route(*net);
        disputes += check_drawing(*net);
      }
      disputes += note_disputes();
      std::printf("Tracks, round %d, %ld s: %zu nets routed, %zu disputes\n", round,
                  std::clock() / CLOCKS_PER_SEC, std::exchange(routed, 0), disputes);
      fewest = std::min(fewest, {disputes, round});
      if (!disputes || round > fewest.second + (disputes < FEW ? 10 : 1) * PATIENCE) return disputes;
      nets = suspects();
    }
  }

  // An order for `settle` in which these nets move only if those in their way cannot.
  std::vector<Net*> rivals_first(const std::vector<Net*>& nets) {
    note_disputes();
    auto order = suspects();
    std::ranges::stable_partition(order, [&](Net* net) { return !std::ranges::count(nets, net); });
    return order;
  }

  // Returns the number of awkward places, and makes the net's way through each dearer.
  size_t check_drawing(Net& net) {
    net.awkward = Drawing(net).awkward;
    for (Node place : net.awkward)
      for (auto& segment : net.route)
        segment.each_node([&](Node node) {
          if (std::abs(node.i - place.i) > 2 || std::abs(node.j - place.j) > 2) return;
          each_claim(node, segment.is_via(), [&](Claim claim) { grid.remember(claim); });
        });
    return net.awkward.size();
  }

 private:
  static constexpr double FIRST_SHARING = 250, LAST_SHARING = 800;
  static constexpr int PATIENCE = 30,
                       FEW = 50;  // rounds without progress, of which a few disputes are worth more
  static constexpr int PAGE_NM = PAGE * PITCH_Y, CUT_NM = 6000;

  bool is_disputed(const Net& net) const {
    bool shares = !net.awkward.empty() || net.has_new_terminal();
    each_claim(net, [&](Claim claim) { shares |= grid.users(claim) > 1; });
    return shares;
  }

  size_t note_disputes() {
    auto& claims = grid.contested;
    std::erase_if(claims, [&](Claim claim) { return grid.users(claim) < 2; });
    std::ranges::sort(claims);
    claims.erase(std::ranges::unique(claims).begin(), claims.end());
    for (Claim claim : claims) grid.remember(claim, 2);
    return claims.size();
  }

  // The nets that are awkward, or that pass a page with a dispute. The short ones come first.
  std::vector<Net*> suspects() const {
    std::vector<bool> hot(grid.columns * grid.rows);
    for (Claim claim : grid.contested)
      grid.each_page(Rect::around(claim.node.at(), {PITCH_X, PITCH_X}), [&](int page) { hot[page] = true; });
    std::vector<Net*> nets;
    for (auto& net : design.nets) {
      bool passes = !net.awkward.empty();
      for (auto& [from, to] : net.route)
        grid.each_page(Rect::between(from.at(), to.at()), [&](int page) { passes |= hot[page]; });
      if (passes || net.route.empty()) nets.push_back(&net);
    }
    std::ranges::stable_sort(nets, {}, [](Net* net) { return net->route.size(); });
    return nets;
  }

  void route(Net& net) {
    if (net.routed) grid.occupy(net, -1);
    for (auto& terminal : net.terminals) grid.reserve(terminal, false);
    // A net that keeps losing is cut back further, may stray further, and now and then starts afresh.
    int attempt = net.attempts++, margin = std::min(1 + attempt / 5, 5);
    bool mends = net.routed && attempt % 8 != 7 && net.half_perimeter() > 4 * CUT_NM;
    if (!mends || !wiring.mend(net, CUT_NM * (1 << attempt % 8 / 2), margin * PAGE_NM))
      while (!wiring.route(net, margin * PAGE_NM))
        if ((margin *= 2) > 20) throw std::runtime_error("there is no way for " + net.name);
    for (auto& terminal : net.terminals) grid.reserve(terminal, true), terminal.is_new = false;
    grid.occupy(net, 1);
    if (!net.routed && net.is_trunk()) grid.keep_clear(net);
    net.routed = true, routed++;
  }

  Design& design;
  Grid& grid;
  Maze& maze;
  Wiring wiring{grid, maze};
  size_t routed = 0;
};
