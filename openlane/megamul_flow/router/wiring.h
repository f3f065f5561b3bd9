// Joins one net's terminals, one after another, at the present prices.
#pragma once

#include <utility>

#include "maze.h"
#include "planner.h"
#include "remnant.h"

class Wiring {
 public:
  Wiring(const Grid& grid, Maze& maze) : grid(grid), maze(maze) {}

  // Within `margin` of the net's corridor, or of its old route if it was kept from an earlier run and has
  // none.
  bool route(Net& net, int margin) {
    maze.close_pages();
    for (int lane : net.corridor) maze.open_pages(grid.outline(lane / 2), margin);
    for (auto& terminal : net.terminals)
      maze.open_pages(Rect::around(terminal.choices[0].entry.at(), {0, 0}), margin);
    if (net.corridor.empty())
      for (auto& [from, to] : net.route) maze.open_pages(Rect::between(from.at(), to.at()), margin);

    std::vector<Segment> route;
    tree.clear(), driver = &net.terminals[0];
    auto order = joining_order(net);
    for (size_t next = 1; next < order.size(); next++) {
      maze.begin();
      auto path = join(net.terminals[order[next]]);
      if (!path) return false;
      add_path(route, *path);
    }
    net.route = route;
    return true;
  }

  // Finds another way for just what lies within `radius` of a dispute, and joins new terminals.
  bool mend(Net& net, int radius, int margin) {
    Remnant remnant(net, grid, radius);
    maze.close_pages();
    for (int page = -1; Node node : remnant.cut)
      if (std::exchange(page, grid.page_of(node)) != grid.page_of(node))
        maze.open_pages(grid.outline(page), margin);
    for (auto& terminal : net.terminals)
      if (terminal.is_new) maze.open_pages(Rect::around(terminal.chosen.entry.at(), {0, 0}), 5 * margin);

    auto& parts = remnant.parts;
    tree = parts[0].nodes, driver = parts[0].terminal;
    for (size_t next = 1; next < parts.size(); next++) {
      maze.begin();
      for (size_t later = next + 1; later < parts.size(); later++)
        for (Node node : parts[later].nodes) maze.avoid(node);
      auto path = parts[next].terminal ? join(*parts[next].terminal) : join(parts[next].nodes);
      if (!path) return false;
      remnant.link(*path);
    }
    net.route = remnant.route(net);
    return true;
  }

 private:
  using Path = std::optional<std::vector<Node>>;

  // Beyond NEAR the search is greedy. Beyond FAR it makes for met3 and met4, leaving the others to short
  // wires.
  static constexpr int NEAR = 500, FAR = 2500, CLIMB = 5 * Maze::VIA;

  static auto way_in(const Terminal& terminal, Node node) {
    return std::ranges::find(terminal.choices, node, &Access::entry);
  }

  Path join(Terminal& sink) {
    Node first = sink.choices[0].entry;
    Rect goal{first.i, first.j, first.i, first.j};
    int least = Maze::FORBIDDEN - 1;  // it is paid in any case, and the search would flood to avoid it
    for (auto& access : sink.choices) {
      goal = goal.with({access.entry.i, access.entry.j});
      least = std::min(least, maze.price_of(access));
    }
    Path path = search(goal, first.layer, [&](Node node) {
      auto access = way_in(sink, node);
      return access == sink.choices.end() ? Maze::FORBIDDEN : maze.price_of(*access) - least;
    });
    if (path) sink.chosen = *way_in(sink, path->front());
    return path;
  }

  // To the cut end of a piece of the old route.
  Path join(const std::vector<Node>& piece) {
    Node end = piece[0];
    for (size_t at = 1; at < piece.size(); at++) maze.avoid(piece[at]);
    Path path = search({end.i, end.j, end.i, end.j}, end.layer,
                       [&](Node node) { return node == end ? 0 : Maze::FORBIDDEN; });
    tree.insert(tree.end(), piece.begin() + 1, piece.end());
    return path;
  }

  // From the tree, or while there is none from the driver, to a rectangle of nodes.
  template <class Finish>
  Path search(Rect goal, int layer, Finish finish) {
    auto distance = [&](Node node) {
      Point gap = goal.gap({node.i, node.j, node.i, node.j});
      return Maze::STEP_X * std::max(gap.x, 0) + Maze::STEP_Y * std::max(gap.y, 0);
    };
    auto ahead = [&](Node node) {
      int way = distance(node), greed = way / 8 + std::max(way - NEAR, 0) / 2 + std::max(way - FAR, 0);
      int climb = std::clamp((way - FAR) / 4, 0, CLIMB) * std::max(MET3 - node.layer, 0);
      return way + greed + climb + Maze::VIA * std::abs(node.layer - layer);
    };
    if (tree.empty())
      for (auto& access : driver->choices)
        maze.start_at(access.entry, maze.price_of(access), ahead(access.entry));
    int nearest = INT32_MAX - FAR;
    for (Node node : tree) nearest = std::min(nearest, distance(node));
    for (Node node : tree) {
      if (distance(node) <= nearest + FAR) maze.start_at(node, 0, ahead(node));
      else maze.avoid(node);
    }
    Path path = maze.run(
        ahead, [&](Node node) { return goal.holds(Point{node.i, node.j}) ? finish(node) : Maze::FORBIDDEN; });
    if (!path) return path;
    if (tree.empty()) driver->chosen = *way_in(*driver, path->back());
    tree.insert(tree.end(), path->begin(), path->end());
    return path;
  }

  const Grid& grid;
  Maze& maze;
  std::vector<Node> tree;
  Terminal* driver = nullptr;
};
