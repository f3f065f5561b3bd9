// sky130's rules for met1 to met4, and the grid on which they are easy to keep. Lengths are in nm.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstdlib>

enum Layer { LI1 = -1, MET1, MET2, MET3, MET4, LAYERS };

constexpr int PITCH_X = 460, PITCH_Y = 340;  // a site, and an eighth of a row
constexpr int ROW_TRACKS = 8;

struct Point {
  int x, y;
  auto operator<=>(const Point&) const = default;
};

struct Rect {
  int x0, y0, x1, y1;

  static Rect around(Point at, Point half) {
    return {at.x - half.x, at.y - half.y, at.x + half.x, at.y + half.y};
  }
  static Rect between(Point a, Point b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
  }
  Point centre() const { return {(x0 + x1) / 2, (y0 + y1) / 2}; }
  Rect grown(int by) const { return {x0 - by, y0 - by, x1 + by, y1 + by}; }
  Rect with(Point p) const {
    return {std::min(x0, p.x), std::min(y0, p.y), std::max(x1, p.x), std::max(y1, p.y)};
  }
  bool holds(Point p) const { return x0 <= p.x && p.x <= x1 && y0 <= p.y && p.y <= y1; }
  bool holds(Rect r) const { return x0 <= r.x0 && r.x1 <= x1 && y0 <= r.y0 && r.y1 <= y1; }
  // Negative where the two overlap.
  Point gap(Rect r) const {
    return {std::max(x0, r.x0) - std::min(x1, r.x1), std::max(y0, r.y0) - std::min(y1, r.y1)};
  }
  // What lies between the two, or their overlap.
  Rect towards(Rect r) const {
    return between({std::max(x0, r.x0), std::max(y0, r.y0)}, {std::min(x1, r.x1), std::min(y1, r.y1)});
  }
  bool nearer(Rect r, int distance) const {
    Point apart = gap(r);
    int64_t x = std::max(apart.x, 0), y = std::max(apart.y, 0);
    return x * x + y * y < distance * distance;
  }
};

struct LayerRule {
  const char* name;
  bool horizontal;
  int half_width, spacing, thickness;
  Point half_pad;  // of the larger via that lands on it
  int least_hole;  // nm²
};

constexpr LayerRule RULES[LAYERS] = {
    {"met1", true, 70, 140, 350, {160, 130}, 140000},
    {"met2", false, 70, 140, 350, {140, 185}, 140000},
    {"met3", true, 150, 300, 800, {190, 165}, 200000},
    {"met4", false, 150, 300, 800, {165, 165}, 200000},
};
constexpr int WIDE_SPACING = 400;  // enough beside metal of any width

struct ViaRule {
  const char* name;
  Point half_below, half_above;
};

constexpr ViaRule CONTACT = {"L1M1_PR", {85, 85}, {145, 115}};
constexpr int CONTACT_PITCH = 360;
constexpr ViaRule VIA_ABOVE[LAYERS - 1] = {
    {"M1M2_PR", {160, 130}, {130, 160}},
    {"M2M3_PR", {140, 185}, {165, 165}},
    {"M3M4_PR", {190, 160}, {165, 165}},
};

// The most side area that a layer's wires may have, over the area of the gates on them.
inline double antenna_limit(double diffusion_um2) {
  return diffusion_um2 > 0 ? 2600 + 400 * diffusion_um2 : 400;
}

// A crossing of tracks. met3 uses the even j, and met4 the even i and j.
struct Node {
  int i, j, layer;

  auto operator<=>(const Node&) const = default;
  Point at() const { return {i * PITCH_X + PITCH_X / 2, j * PITCH_Y + PITCH_Y / 2}; }
  Node moved(int di, int dj, int up = 0) const { return {i + di, j + dj, layer + up}; }
  bool on_track() const { return layer < MET3 || (j % 2 == 0 && (layer == MET3 || i % 2 == 0)); }
  static Node nearest(Point p, int layer) { return {p.x / PITCH_X, p.y / PITCH_Y, layer}; }
};
