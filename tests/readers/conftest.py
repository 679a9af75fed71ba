import pytest

from simdm.suggestions.readers import read_log


@pytest.fixture
def read(tmp_path):
    def read(content, name="export", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / name, **options)

    return read
