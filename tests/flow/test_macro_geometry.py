import subprocess
from pathlib import Path

import megamul_flow
from megamul_pdk.openroad import LAYOUT

TWO_COPIES = """
import macros
from klayout import db

layout = db.Layout()
macro, metal = layout.create_cell("macro"), layout.layer(68, 20)
macro.shapes(metal).insert(db.Box(100, 100))
layout.write("macro.gds")
top = layout.create_cell("top")
for x in (0, 500):
    top.insert(db.CellInstArray(macro, db.Trans(x, 0)))
print(macros.intact_copies(layout, "macro", "macro.gds"))
macro.shapes(metal).insert(db.Box(50, 50))
print(macros.intact_copies(layout, "macro", "macro.gds"))
"""


def test_a_macro_that_is_placed_twice_is_intact_until_it_is_changed(sky130, tmp_path):
    runner = Path(megamul_flow.__file__).with_name("runner")
    command = [LAYOUT.prefix() / "bin" / "python", "-c", TWO_COPIES]
    variables = LAYOUT.variables() | {"PYTHONPATH": str(runner)}
    printed = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["2", "0"]
