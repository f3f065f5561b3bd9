"""Fills in the templates of Verilog and Liberty files."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("megamul_sram"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(values)
