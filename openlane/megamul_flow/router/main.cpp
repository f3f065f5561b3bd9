// A gridded router for sky130, for levels that OpenROAD's would take many hours over.
//
//   router FOLDER [CHECKPOINT]
//
// Reads FOLDER/problem.txt, and findings.txt if there is one. Writes wires.def, diodes.txt, congestion.pgm
// and routes.bin, which is a checkpoint.
#include <filesystem>
#include <fstream>

#include "checkpoint.h"
#include "diodes.h"
#include "findings.h"
#include "negotiation.h"

namespace fs = std::filesystem;

static std::ofstream create(const fs::path& path) {
  std::ofstream out;
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.open(path, std::ios::binary);
  return out;
}

// Returns the length of all wires.
static int64_t write_wires(std::ofstream out, const Design& design) {
  int64_t length = 0;
  out << "VERSION 5.8 ;\nDESIGN wires ;\nUNITS DISTANCE MICRONS 1000 ;\nNETS " << design.nets.size()
      << " ;\n";
  for (auto& net : design.nets) {
    Drawing drawing(net);
    out << "- " << net.name;
    drawing.write(out);
    out << " ;\n";
    length += drawing.length();
  }
  out << "END NETS\nEND DESIGN\n";
  out.close();
  return length;
}

static void route(const fs::path& folder, const char* checkpoint) {
  Design design;
  std::ifstream problem(folder / "problem.txt");
  read_design(problem, design);
  Grid grid(design);
  find_accesses(design, grid);
  if (checkpoint) {
    std::ifstream saved(checkpoint, std::ios::binary);
    restore_routes(saved, design, grid);
    std::ifstream findings(folder / "findings.txt");
    shun_findings(findings, design, grid);
  }

  // The clock goes first, so that its wires are as the tree was balanced for. Short wires have least choice.
  std::vector<Net*> nets;
  for (auto& net : design.nets)
    if (!net.routed) nets.push_back(&net);
  std::ranges::stable_sort(nets, {},
                           [](Net* net) { return std::pair(!net->is_clock, net->half_perimeter()); });
  std::printf("%zu of %zu nets to route\n", nets.size(), design.nets.size());
  Planner planner(design, grid);
  planner.plan(nets);
  {
    auto map = create(folder / "congestion.pgm");
    planner.draw(map);
  }
  // Kept routes let go of their old ends before new nets look for a way there.
  std::vector<Net*> extended;
  for (auto& net : design.nets)
    if (net.routed && (net.has_new_terminal() || !net.awkward.empty())) extended.push_back(&net);
  nets.insert(nets.begin(), extended.begin(), extended.end());

  Maze maze(grid);
  Negotiation negotiation(design, grid, maze);
  Diodes diodes(design, grid, maze);
  size_t disputes = negotiation.settle(nets);
  // A net that gives way to a diode may need one itself. One that is mended may lose the use of its diode, so
  // after a while the others must move. An antenna that is left at the end fails sign-off.
  const int gentle_passes = 20, most_passes = 60;
  for (int pass = 0; !disputes && pass < most_passes; pass++) {
    nets.clear();
    for (auto& net : design.nets)
      if (diodes.protect(net)) negotiation.check_drawing(net), nets.push_back(&net);
    if (nets.empty()) break;
    std::printf("%zu diodes\n", diodes.added.size());
    disputes = negotiation.settle(pass < gentle_passes ? nets : negotiation.rivals_first(nets));
  }
  disputes = 0;
  for (auto& net : design.nets) {
    auto report = [&](const char* fault, Node node) {
      std::printf("%s %s on %s at %d %d\n", net.name.c_str(), fault, RULES[node.layer].name, node.at().x,
                  node.at().y);
      disputes++;
    };
    for (Node node : Drawing(net).awkward) report("is too near itself", node);
    each_claim(net, [&](Claim claim) {
      if (grid.users(claim) > 1) report("is too near another", claim.node);
    });
  }

  auto list = create(folder / "diodes.txt"), saved = create(folder / "routes.bin");
  for (auto& [diode, net] : diodes.added)
    list << net->name << '\t' << diode->corner.x << '\t' << diode->corner.y << '\t'
         << (diode->flip_y ? "MX" : "R0") << '\n';
  save_routes(saved, design);
  list.close(), saved.close();
  int64_t length = write_wires(create(folder / "wires.def"), design);
  // LibreLane reads these lines.
  std::printf("%%OL_METRIC_I route__drc_errors %zu\n%%OL_METRIC_I route__wirelength %lld\n", disputes,
              (long long)length / 1000);
}

int main(int count, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    if (count < 2) throw std::runtime_error("usage: router FOLDER [CHECKPOINT]");
    route(arguments[1], count > 2 ? arguments[2] : nullptr);
  } catch (const std::exception& error) {
    std::printf("Error: %s\n", error.what());
    return 1;
  }
}
