"""The GDS, and the abstract and timing models by which a larger block places a flat one."""

from pathlib import Path
from typing import Any

from librelane.common import Path as View
from librelane.state import DesignFormat
from librelane.steps import KLayout, OpenROAD, StepError

from ..project import macro_files
from ..scripted import Scripted, SignoffScript
from .stream_out import stream_out

_HERE = Path(__file__).parent


class WriteAbstract(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.WriteAbstract"
    name = "Abstract"
    outputs = (DesignFormat.LEF,)
    sources = (_HERE / "abstract.tcl",)


class WriteModels(SignoffScript):
    id = "Megamul.WriteModels"
    name = "Delays and Timing Models"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs = (DesignFormat.SDC, DesignFormat.SDF, DesignFormat.LIB)
    sources = (_HERE / "models.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        stems = {
            name: f"{self.step_dir}/{name}" for name in self.config["STA_CORNERS"] if name.startswith("nom_")
        }
        for corner, stem in stems.items():
            views = self.run_corner(state_in, corner, _STEM=stem)
        for view in (DesignFormat.SDF, DesignFormat.LIB):
            views[view] = {corner: View(f"{stem}.{view.id}") for corner, stem in stems.items()}
        return views, {}


class StreamOut(KLayout.StreamOut):
    """Also fills the gaps in the rows, and lists that fill in the netlist with power pins."""

    id = "Megamul.StreamOut"
    name = "Fill and Stream Out"
    inputs = (DesignFormat.DEF, DesignFormat.POWERED_NETLIST)
    outputs = (DesignFormat.GDS, DesignFormat.POWERED_NETLIST)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        config, gds = self.config, Path(self.step_dir, f"{self.config['DESIGN_NAME']}.gds")
        lefs = [
            *self.toolbox.filter_views(config, config["TECH_LEFS"]),
            *config["CELL_LEFS"],
            *self.toolbox.get_macro_views(config, DesignFormat.LEF),
        ]
        try:
            fills = stream_out(
                Path(state_in[DesignFormat.DEF]),
                gds,
                pdk=Path(config["KLAYOUT_TECH"]),
                lefs=[Path(lef) for lef in lefs],
                drawings=[*map(Path, config["CELL_GDS"]), *macro_files(config).values()],
            )
        except ValueError as error:
            raise StepError(str(error)) from error

        powered = gds.with_suffix(".pnl.v")
        power, ground = ((config[f"{net}_NETS"] or [config[f"{net}_PIN"]])[0] for net in ("VDD", "GND"))
        pins = f".VGND({ground}), .VNB({ground}), .VPB({power}), .VPWR({power})"
        with powered.open("w") as netlist:
            netlist.write(Path(state_in[DesignFormat.POWERED_NETLIST]).read_text().rpartition("endmodule")[0])
            netlist.writelines(f" {cell} row_fill_{n} ({pins});\n" for n, cell in enumerate(fills.elements()))
            netlist.write("endmodule\n")
        return {DesignFormat.GDS: View(str(gds)), DesignFormat.POWERED_NETLIST: View(str(powered))}, {}
