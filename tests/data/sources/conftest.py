import pytest

from report.data.sources import read_source
from report.spec.model import DatasetSpec


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes, if any are given, and reads the file back as a Source."""

    def read(content=None, name="data.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(DatasetSpec(path=name, folder=tmp_path, **options), {})

    return read


@pytest.fixture
def table(read):
    """The same as a dict of columns, none of them faulty."""

    def table(*arguments, **options):
        source = read(*arguments, **options)
        assert {name: str(fault) for name, fault in source.faults.items()} == {}
        return source.frame.collect().to_dict(as_series=False)

    return table
