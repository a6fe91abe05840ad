"""Self-contained HTML pages. Their templates extend `page.html`; every value is escaped."""

import os
from pathlib import Path

from birdhmm.errors import OutputError
from birdhmm.files import PathLike, check_writable, write_text
from birdhmm.tables import printable

_OUR_MARK = b'<meta name="generator" content="birdhmm">'


def write_page(path: PathLike, template: str, **values: object) -> None:
    import jinja2

    check_page_target(path)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("birdhmm.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "thousands": "{:,}".format}
    write_text(path, environment.get_template(template).render(values))


def check_page_target(path: PathLike) -> None:
    """Refuse to replace anything but one of our own pages. Call it before long work, too."""
    check_writable(path)
    if os.access(path, os.R_OK) and Path(path).is_file():
        with Path(path).open("rb") as file:
            head = file.read(512)
        if head and _OUR_MARK not in head:
            raise OutputError(f"{path} was not written by birdhmm; rename it or name another file")
