"""The language's expressions as R code, to be evaluated among the columns of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from report.data.dataset import Dataset
from report.data.dates import read_date
from report.data.scopes import RowScope
from report.data.variables import variable_of
from report.errors import NotApplicable
from report.language.compiler import periods_back
from report.language.functions import (
    COMPARE,
    DATE_PARTS,
    ROW_WISE,
    WINDOWS,
    WRAPPERS,
    arguments_of,
    grouping_of,
    is_summary,
)
from report.language.nodes import Binary, Call, Constant, Group, Name, Node, Param, Unary, text_of, ungrouped
from report.language.parser import parse
from report.rscript.files import DataFiles
from report.rscript.text import call, literal, symbol

_CONSTANTS = {"pi": "pi", "Inf": "Inf", "T": "TRUE", "F": "FALSE"}
#: These have the same name and arguments in R.
_ALIKE = (*ROW_WISE, "is.na", "round", "ifelse", "pmin", "pmax")
_OF_TEXT = ("substr", "paste", "paste0", "startsWith", "endsWith", "grepl")
_TEXT_ARGUMENTS = ("x", "prefix", "suffix")
_PICKS = ("first", "last", "n_distinct")
_OVER_ROWS = {
    **{name: f"{name}({{}}, na.rm = TRUE)" for name in ("mean", "sd", "median")},
    **{name: f"of_known({{}}, {name})" for name in ("sum", "min", "max")},
    "first": "head({}, 1)[1]",
    "last": "rev({})[1]",
    "n_distinct": "length(unique({}))",
    "n": "length({})",
    "cumsum": "cumsum({})",
}


@dataclass
class RData:
    """The data at one step of a script, where they are the data frame `d`."""

    data: Dataset
    files: DataFiles
    #: Parts of expressions whose code is settled already.
    known: Mapping[Node, str] = field(default_factory=dict, kw_only=True)

    def name(self, column: str) -> str:
        """What the script calls a column, as plain text. The data file then holds that column."""
        if found := self.data.find(column):
            self.files.used.add(self.data.columns[found].key)
        return self.files.names.of(found or column)

    def column(self, column: str) -> str:
        """The same name, as code."""
        return symbol(self.name(column))

    def expression(self, given: str | Node) -> str:
        """A column or an expression, as code for `with(d, ...)`."""
        if isinstance(given, str):
            given = Name(given) if self.data.find(given) else parse(given)
        return self._code(given)

    def _code(self, node: Node) -> str:
        if self.known and node in self.known:
            return self.known[node]
        match node:
            case Constant(value):
                return literal(value)
            case Name(name):
                return (
                    _CONSTANTS[name] if name in _CONSTANTS and not self.data.find(name) else self.column(name)
                )
            case Param(name):
                code = literal(RowScope(self.data).param(name))
                return f"({code})" if code.startswith("-") else code
            case Group(inner):
                return f"({self._code(inner)})"
            case Unary(operator, operand):
                return operator + self._operand(operand)
            case Binary():
                return self._binary(node)
            case Call("c", members, ()):
                return call("c", *map(self._code, members))
            case Call():
                return self._call(node, arguments_of(node))
        raise _declined(node)

    def _operand(self, node: Node) -> str:
        """A call that is written out as arithmetic needs brackets of its own."""
        is_spelt_out = isinstance(node, Call) and node.function in (*WRAPPERS, "scale")
        code = self._code(node)
        return f"({code})" if is_spelt_out and not code.isidentifier() else code

    def _type(self, node: Node) -> str:
        return variable_of(node, self.data).type

    def _binary(self, node: Binary) -> str:
        operator, sides = node.operator, (node.left, node.right)
        left, right = map(self._operand, sides)
        if operator == "%in%":
            right = self._like(node.left, members := ungrouped(node.right))
            right = f"({right})" if isinstance(members, Binary) else right
        elif operator in (*COMPARE, "+", "-") and any(map(self._is_written_text, sides)):
            left, right = self._like(node.right, node.left), self._like(node.left, node.right)
        if operator in COMPARE and not any(isinstance(self._written(side), float) for side in sides):
            types = [self._type(side) for side in sides if not self._is_written_text(side)]
            # R orders text by the rules of the machine that it runs on, and does not read it as dates.
            if "text" in types and (operator not in ("==", "!=") or len(set(types)) > 1):
                raise _declined(node)
        return f"{left}{operator}{right}" if operator in ("^", ":") else f"{left} {operator} {right}"

    def _is_written_text(self, node: Node) -> bool:
        return isinstance(self._written(node), str)

    def _written(self, node: Node) -> object:
        if isinstance(node, Param):
            return RowScope(self.data).param(node.name)
        return node.value if isinstance(node, Constant) else None

    def _like(self, other: Node, node: Node) -> str:
        """Text that is written beside a date is a date, and beside labelled numbers it is one of those."""
        value = self._written(node)
        if isinstance(value, tuple | list):
            return self._like(other, Call("c", tuple(map(Constant, value))))
        if isinstance(node, Call) and node.function == "c":
            return call("c", *(self._like(other, each) for each in node.arguments))
        if not isinstance(value, str):
            return self._operand(node)
        variable = variable_of(other, self.data)
        if variable.type == "text" and not (self._is_written_text(other) and read_date(value)):
            return literal(value)
        codes = [code for code, label in variable.value_labels.items() if label == value]
        if len(codes) == 1 or (not variable.value_labels and read_date(value)):
            return literal(codes[0] if codes else read_date(value))
        raise _declined(node)

    def _call(self, node: Call, given: Mapping[str, Node]) -> str:
        function = node.function
        if is_summary(node) or function in WINDOWS:
            return self._over_rows(node, given)
        if function in WRAPPERS:
            return self._code(given["x"])
        if function == "scale":
            x, mean, sd = given["x"], replace(node, function="mean"), replace(node, function="sd")
            whole = Group(x) if isinstance(x, Binary | Unary) else x
            return f"({self._operand(whole)} - {self._code(mean)}) / {self._code(sd)}"
        if function in ("lag", "lead", "diff"):
            back, unit = periods_back(node, RowScope(self.data)), self.data.unit
            helper = "differenced" if function == "diff" else "lagged"
            return call(helper, self._code(given["x"]), str(back), ".period", unit and self.column(unit))
        if function in (*DATE_PARTS, "as.Date"):
            return self._of_date(node, given["x"])
        if function in _OF_TEXT:
            return self._of_text(node, given)
        if function in ("ifelse", "case_when", "coalesce", "pmin", "pmax") and self._type(node) == "date":
            values = [each.right if isinstance(each, Binary) else each for each in node.arguments]
            if any(map(self._is_written_text, [*values, *dict(node.keywords).values()])):
                raise _declined(node)
        if function == "case_when":
            code = self._code(given.get(".default", Constant(None)))
            for case in reversed([each for each in node.arguments if isinstance(each, Binary)]):
                code = call("ifelse", f"({self._code(case.left)}) %in% TRUE", self._code(case.right), code)
            return code
        if function == "cut":
            if not (levels := variable_of(node, self.data).first_levels):
                return self._plain(node)
            # The versions of R name the intervals in different ways.
            named = {key: self._code(each) for key, each in given.items()} | {"labels": literal(levels)}
            return f"as.character({call('cut', **named)})"
        if function in (*_ALIKE, "coalesce"):
            return self._plain(node)
        raise _declined(node)

    def _plain(self, node: Call) -> str:
        named = {key: self._code(value) for key, value in node.keywords}
        return call(node.function, *map(self._code, node.arguments), **named)

    def _of_date(self, node: Call, x: Node) -> str:
        if self._is_written_text(x):
            code = literal(read_date(str(self._written(x))))
        elif self._type(x) == "date":
            code = self._code(x)
        else:
            raise _declined(node)
        return f"floor({code})" if node.function == "as.Date" else f'date_part({code}, "{node.function}")'

    def _of_text(self, node: Call, given: Mapping[str, Node]) -> str:
        def text(each: Node) -> str:
            if (kind := self._type(each)) == "date":
                raise _declined(node)
            return self._code(each) if kind == "text" else f"as_text({self._code(each)})"

        if "..." in given:
            separator = self._code(given["sep"]) if "sep" in given else None
            return call(node.function, *map(text, node.arguments), sep=separator)
        codes = {
            key: text(each) if key in _TEXT_ARGUMENTS else self._code(each) for key, each in given.items()
        }
        if "pattern" in given:
            if not self._is_written_text(given["pattern"]):
                raise _declined(node)
            codes["pattern"] = literal(str(self._written(given["pattern"])).replace("\\\\", "\\"))
        return call(node.function, **codes)

    def _over_rows(self, node: Call, given: Mapping[str, Node]) -> str:
        function, by = node.function, grouping_of(given.get("by"))
        values = self._code(given["x"]) if "x" in given else ".row"
        if function == "cumsum":
            values = values if isinstance(given["x"], Name) else f"({values}) + 0 * .row"
        x = "x" if by else values
        skips = given.get("na.rm", given.get("na_rm")) in (Constant(True), Name("T"))
        if function == "quantile":
            shares = self._code(given["probs"]) if "probs" in given else None
            code = call("quantile", x, shares, "na.rm = TRUE", names="FALSE")
        elif function == "rank":
            ties = self._code(given["ties.method"]) if "ties.method" in given else None
            code = call("rank", x, 'na.last = "keep"', ties and f"ties.method = {ties}")
        elif function == "ntile":
            code = call("ntile", x, self._code(given["n"]))
        else:
            code = _OVER_ROWS[function].format(f"na.omit({x})" if skips and function in _PICKS else x)
        return self.per_group(values, by, f"function(x) {code}") if by else code

    def per_group(self, values: str, by: Sequence[str], function: str) -> str:
        """Code that applies an R function to the values of each group."""
        return call("per_group", values, call("list", *map(self.column, by)), function)


def _declined(node: Node) -> NotApplicable:
    return NotApplicable(f"`{text_of(node)}` is not translated to R")
