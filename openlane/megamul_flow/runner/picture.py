"""A picture of the layout: the transistors and the upper wires, which show its structure best."""

from pathlib import Path
from typing import Any

from klayout import lay
from librelane.common import Path as View
from librelane.state import DesignFormat
from librelane.steps import Step

_PIXELS = 1200  # along the longer side
_BACKGROUND = "#0b1020"
_LAYERS = {  # from the bottom up
    "65/20": 0x1F6F5C,  # diffusion
    "69/20": 0x3D7DD8,  # met2
    "70/20": 0x7FD4E8,  # met3
    "71/20": 0xE8A33D,  # met4
    "72/20": 0xB5533C,  # met5
}


class Picture(Step):
    id = "Megamul.Picture"
    name = "Picture"
    inputs = (DesignFormat.GDS,)
    outputs = (DesignFormat.KLAYOUT_RENDER,)
    sources = (Path(__file__),)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        view = lay.LayoutView()
        for option, value in {
            "background-color": _BACKGROUND,
            "grid-visible": "false",
            "text-visible": "false",
        }.items():
            view.set_config(option, value)
        view.load_layout(str(state_in[DesignFormat.GDS]))
        view.max_hier()
        view.clear_layers()
        for source, colour in _LAYERS.items():
            layer = lay.LayerProperties()
            layer.source, layer.dither_pattern = f"{source}@1", 0
            layer.fill_color = layer.frame_color = colour
            view.insert_layer(view.end_layers(), layer)

        die = view.active_cellview().cell.dbbox()
        scale = _PIXELS / max(die.width(), die.height())
        picture = Path(self.step_dir, "layout.png")
        size = round(die.width() * scale), round(die.height() * scale)
        view.save_image_with_options(str(picture), *size, oversampling=3, target=die, linewidth=1)
        return {DesignFormat.KLAYOUT_RENDER: View(str(picture))}, {}
