// Holes in one layer of a net's metal, where a patch or a via's pad has closed a curl into a ring.
#pragma once

#include <vector>

#include "rules.h"

// The centres of the holes of under `least` nm² that lie wholly in the window.
inline std::vector<Point> small_holes(const std::vector<Rect>& metal, Rect window, int least) {
  // The shapes' edges cut the window into boxes that are each all metal or all bare.
  std::vector<int> xs{window.x0, window.x1}, ys{window.y0, window.y1};
  for (Rect rect : metal) {
    for (int x : {rect.x0, rect.x1}) xs.push_back(std::clamp(x, window.x0, window.x1));
    for (int y : {rect.y0, rect.y1}) ys.push_back(std::clamp(y, window.y0, window.y1));
  }
  for (auto* edges : {&xs, &ys}) {
    std::ranges::sort(*edges);
    edges->erase(std::ranges::unique(*edges).begin(), edges->end());
  }
  const int columns = xs.size() - 1, rows = ys.size() - 1;
  auto box = [&](int at) {
    int i = at % columns, j = at / columns;
    return Rect{xs[i], ys[j], xs[i + 1], ys[j + 1]};
  };
  std::vector<bool> done(columns * rows);
  for (int at = 0; at < columns * rows; at++)
    done[at] = std::ranges::any_of(metal, [&](Rect rect) { return rect.holds(box(at)); });

  std::vector<Point> centres;
  for (int first = 0; first < columns * rows; first++) {
    if (done[first]) continue;
    done[first] = true;
    Rect bounds = box(first);
    int64_t area = 0;
    for (std::vector<int> waiting{first}; !waiting.empty();) {
      int at = waiting.back();
      waiting.pop_back();
      Rect bare = box(at);
      bounds = bounds.with({bare.x0, bare.y0}).with({bare.x1, bare.y1});
      area += int64_t(bare.x1 - bare.x0) * (bare.y1 - bare.y0);
      auto spread = [&](bool exists, int next) {
        if (exists && !done[next]) done[next] = true, waiting.push_back(next);
      };
      spread(bare.x0 > window.x0, at - 1), spread(bare.x1 < window.x1, at + 1);
      spread(bare.y0 > window.y0, at - columns), spread(bare.y1 < window.y1, at + columns);
    }
    if (area < least && window.grown(-1).holds(bounds)) centres.push_back(bounds.centre());
  }
  return centres;
}
