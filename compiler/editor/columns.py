"""The columns that a block may name, from the headers of its data."""

from functools import lru_cache

from ...runtimes.errors import UserError
from ...runtimes.models.log_options import FileOptions
from ...runtimes.notes import collected
from ...runtimes.paths import matching_files
from ..blocks import DATA_KINDS
from ..ir import Checked
from ..syntax import tree
from ..syntax.files import locate


def columns_for(name: str, checked: Checked) -> list[str]:
    derived: list[str] = []
    for _ in checked.declared:
        written, block = checked.declared.get(name), checked.spec.blocks.get(name)
        derived += getattr(block.options, "derive", ()) if block else ()
        if written and isinstance(written.source, tree.Text) and written.kind.value in DATA_KINDS:
            reading = block.options if block and isinstance(block.options, FileOptions) else FileOptions()
            paths = matching_files(locate(written.source))[:1]
            settings = reading.model_dump_json(include={"separator", "encoding", "sheet"})
            return [
                *(each for p in paths for each in _headers(str(p), p.stat().st_mtime_ns, settings)),
                *derived,
            ]
        if not written or not isinstance(written.source, tree.Name):
            break
        name = written.source.value
    return derived


@lru_cache(maxsize=32)
def _headers(path: str, _changed: int, settings: str) -> list[str]:
    from ...runtimes.logs.guessing.survey import column_names

    try:
        with collected():
            return column_names(path, FileOptions.model_validate_json(settings))
    except UserError:
        return []
