// Places where an earlier run's wires broke a design rule that this router does not know.
#pragma once

#include "grid.h"

// Each line is a layer and a rectangle. The nodes there become dear, and the kept routes on them awkward.
inline void shun_findings(std::istream& in, Design& design, Grid& grid) {
  const int rounds = 100;
  for (Shape finding; in >> finding;) {
    Rect near = finding.rect.grown(RULES[finding.layer].spacing + RULES[finding.layer].half_pad.x);
    for (auto& net : design.nets)
      for (auto& segment : net.route) {
        if (!Rect::between(segment.from.at(), segment.to.at()).nearer(near, 1)) continue;
        segment.each_node([&](Node node) {
          if (node.layer != finding.layer || !near.holds(node.at())) return;
          net.awkward.push_back(node);
          each_claim(node, segment.is_via(), [&](Claim claim) { grid.remember(claim, rounds); });
        });
      }
  }
}
