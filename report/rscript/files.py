"""The data files beside a script. Each is written last, with only the columns that the script has used."""

import uuid
from dataclasses import dataclass, field

import polars as pl

from report.data.dataset import Dataset
from report.data.index import PERIOD, ROW
from report.language.values import value_of
from report.rscript.text import Names, call, literal

_TYPES = {"number": "number", "missing": "number", "logical": "logical", "date": "date", "text": "text"}
#: Text that R would not read back as it is, or that a spreadsheet would run.
_AWKWARD = r"^[=+\-@\t]|^NA$|\r"
_ESCAPES = {r"%": "%25", r"\r": "%0D", r"^NA$": "%4EA"} | {f"^[{c}]": f"%{ord(c):02X}" for c in "=+-@\t"}


@dataclass
class DataFiles:
    """`used` has the keys of the columns that the script reads, under whatever name."""

    stem: str
    names: Names = field(default_factory=Names)
    used: set[uuid.UUID] = field(default_factory=set)
    _saved: list[tuple[Dataset, tuple[str, ...]]] = field(default_factory=list)

    def add(self, data: Dataset, columns: tuple[str, ...]) -> str:
        """A mark that stands for the code which reads these columns. No text of a user's can hold one."""
        self._saved.append((data, columns))
        return f"\0{len(self._saved) - 1}\0"

    def written(self, script: str) -> tuple[str, dict[str, bytes]]:
        """The script with code in place of the marks, and the files that it reads."""
        files: dict[str, bytes] = {}
        for place, (data, columns) in enumerate(self._saved):
            if (mark := f"\0{place}\0") in script:
                name = f"{self.stem}-data{f'-{len(files) + 1}' if files else ''}.csv"
                frame, types = self._typed(data, [c for c in columns if data.columns[c].key in self.used])
                files[name] = frame.write_csv(null_value="NA", quote_style="non_numeric").encode()
                script = script.replace(mark, call("read_data", literal(name), literal(types)))
        return script, files

    def _typed(self, data: Dataset, columns: list[str]) -> tuple[pl.DataFrame, dict[str, str]]:
        values = {".row": pl.col(ROW)} | ({".period": pl.col(PERIOD)} if data.period_columns else {})
        types = dict.fromkeys(values, "number")
        for column in columns:
            value = value_of(
                pl.col(column), pl.String() if data.is_long_code(column) else data.schema[column]
            )
            name = self.names.of(column)
            values[name], types[name] = value.expr, _TYPES[value.type]
        frame = data.frame.select(each.alias(name) for name, each in values.items()).collect()
        for name, kind in types.items():
            if kind == "text" and (text := frame[name].cast(pl.String)).str.contains(_AWKWARD).any():
                for pattern, escape in _ESCAPES.items():
                    text = text.str.replace_all(pattern, escape)
                frame, types[name] = frame.with_columns(text), "escaped text"
        return frame, types
