// Global routing: gives each net a corridor of pages, so that no page has more wires than tracks.
#pragma once

#include <cstdio>
#include <ostream>
#include <queue>

#include "grid.h"

// The order in which to join a net's terminals: always the nearest to those that are joined.
inline std::vector<int> joining_order(const Net& net) {
  std::vector<int> order{0}, distance(net.terminals.size(), INT32_MAX);
  distance[0] = -1;
  while (order.size() < net.terminals.size()) {
    Point last = net.terminals[order.back()].choices[0].at;
    int nearest = -1;
    for (size_t other = 0; other < distance.size(); other++) {
      if (distance[other] < 0) continue;
      Point at = net.terminals[other].choices[0].at;
      distance[other] = std::min(distance[other], std::abs(at.x - last.x) + std::abs(at.y - last.y));
      if (nearest < 0 || distance[other] < distance[nearest]) nearest = other;
    }
    order.push_back(nearest), distance[nearest] = -1;
  }
  return order;
}

// A lane is the tracks of a page in one direction: lane 2p runs across page p, and lane 2p + 1 up it.
class Planner {
 public:
  Planner(const Design& design, const Grid& grid) : grid(grid), lanes(2 * grid.columns * grid.rows) {
    for (size_t lane = 0; lane < lanes.size(); lane++)
      if (grid.is_open(lane / 2)) lanes[lane].tracks = USABLE * count_tracks(lane / 2, lane % 2);
    for (auto& net : design.nets)
      for (auto& terminal : net.terminals)
        for (int up : {0, 1}) lanes[2 * grid.page_of(terminal.choices[0].entry) + up].wires += TRACKS_PER_PIN;
  }

  void plan(const std::vector<Net*>& nets) {
    for (int round = 0; round < ROUNDS; round++) {
      pressure = 2 + 2 * round;
      for (Net* net : nets)
        if (round < 2 ||
            std::ranges::any_of(net->corridor, [&](int lane) { return lanes[lane].excess() > 0; }))
          plan(*net);
      double excess = 0;
      for (auto& lane : lanes)
        if (lane.tracks > 1 && lane.excess() > 0) excess += lane.excess(), lane.history += 0.2;
      std::printf("Corridors, round %d: %.0f wires too many\n", round, excess);
      if (round > 0 && excess < 20) break;
    }
  }

  // A grey map with a pixel for each page, white where a lane is full.
  void draw(std::ostream& out) const {
    out << "P5 " << grid.columns << ' ' << grid.rows << " 255\n";
    auto share = [&](int lane) { return std::min(1.f, lanes[lane].wires / (lanes[lane].tracks + 1)); };
    for (int row = grid.rows - 1; row >= 0; row--)
      for (int page = row * grid.columns; page < (row + 1) * grid.columns; page++)
        out.put(255 * std::max(share(2 * page), share(2 * page + 1)));
  }

 private:
  static constexpr float USABLE = 0.75, TRACKS_PER_PIN = 0.1, BEND = 0.8, GREED = 1.25;
  static constexpr float LENGTH[2] = {1, float(PITCH_Y) / PITCH_X};
  static constexpr int ROUNDS = 8;

  struct Lane {
    float tracks = 0, wires = 0, history = 0;
    float cost = 0;
    int search = 0, from = 0;

    float excess() const { return wires - tracks; }
  };

  // A track that is blocked somewhere still serves short wires.
  float count_tracks(int page, bool up) const {
    float tracks = 0;
    for (int layer : {up ? MET2 : MET1, up ? MET4 : MET3})
      for (int track = 0; track < PAGE; track += layer < MET3 ? 1 : 2) {
        int free = 0;
        for (int along = 0; along < PAGE; along++)
          free += !grid[grid.corner_of(page).moved(up ? track : along, up ? along : track, layer)].no_wire;
        tracks += free == PAGE ? 1 : 0.25 * free / PAGE;
      }
    return tracks;
  }

  float price(int number) const {
    const Lane& lane = lanes[number];
    float share = std::min(2.f, (lane.wires + 1) / (lane.tracks + 0.01f));
    return LENGTH[number % 2] *
           (1 + 0.6f * share * share + lane.history + (share > 1 ? pressure * (4 * share - 3.75f) : 0));
  }

  void plan(Net& net) {
    float tracks = net.is_trunk() ? 4 : 1;
    for (int lane : net.corridor) lanes[lane].wires -= tracks;
    net.corridor.clear();
    std::vector<int> tree;
    for (int terminal : joining_order(net)) {
      int page = grid.page_of(net.terminals[terminal].choices[0].entry);
      if (tree.empty()) tree.push_back(page);
      else join(net, tree, page);
    }
    for (int lane : net.corridor) lanes[lane].wires += tracks;
  }

  void join(Net& net, std::vector<int>& tree, int goal) {
    std::priority_queue<std::pair<float, int>, std::vector<std::pair<float, int>>, std::greater<>> open;
    auto ahead = [&](int page) {
      return GREED * (LENGTH[0] * std::abs(page % grid.columns - goal % grid.columns) +
                      LENGTH[1] * std::abs(page / grid.columns - goal / grid.columns));
    };
    auto reach = [&](int number, int from, float cost) {
      Lane& lane = lanes[number];
      if (lane.search == search && lane.cost <= cost) return;
      lane.search = search, lane.cost = cost, lane.from = from;
      open.push({cost + ahead(number / 2), number});
    };
    search++;
    for (int page : tree)
      for (int up : {0, 1}) reach(2 * page + up, -1, 0);
    while (!open.empty()) {
      int lane = open.top().second, page = lane / 2, up = lane % 2;
      open.pop();
      float cost = lanes[lane].cost;
      if (cost < 0) continue;
      if (page == goal) {
        for (; lanes[lane].from >= 0; lane = lanes[lane].from)
          if (lanes[lane].from != (lane ^ 1)) net.corridor.push_back(lane), tree.push_back(lane / 2);
        return;
      }
      lanes[lane].cost = -1;  // closed
      reach(lane ^ 1, lane, cost + BEND);
      int place = up ? page / grid.columns : page % grid.columns, stride = up ? grid.columns : 1;
      for (int step : {-1, 1}) {
        int other = page + step * stride;
        if (place + step >= 0 && place + step < (up ? grid.rows : grid.columns) && grid.is_open(other))
          reach(2 * other + up, lane, cost + price(2 * other + up));
      }
    }
    throw std::runtime_error("macros cut " + net.name + " in two");
  }

  const Grid& grid;
  std::vector<Lane> lanes;
  float pressure = 0;
  int search = 0;
};
