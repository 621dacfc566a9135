import pytest

pytest.register_assert_rewrite("studio", "cluster")


@pytest.fixture
def studio(tmp_path):
    from studio import Studio

    return Studio(tmp_path)
