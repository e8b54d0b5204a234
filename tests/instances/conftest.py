import pytest

from votary import read_instance


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file of the given name."""

    def read(content, name="instance.xml"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_instance(path)

    return read


@pytest.fixture
def xcsp3(read):
    """Read an XCSP3 instance from its parts, each on its own line from the second on."""

    def xcsp3(variables, constraints="", rest=""):
        return read(
            f'<instance format="XCSP3" type="CSP">\n<variables>{variables}</variables>\n'
            f"<constraints>{constraints}</constraints>\n{rest}</instance>"
        )

    return xcsp3
