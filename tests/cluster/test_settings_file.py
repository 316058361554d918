"""The settings file, as editors and shells save it."""

import pytest

from cluster.settings import SettingsError, load_settings

TEXT = '# 牌桌\r\nvoices = "方言"\r\n'


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["no mark", "byte order mark"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_it_is_read_in_any_unicode_encoding(tmp_path, encoding, mark):
    config = tmp_path / "paizhuo.toml"
    config.write_bytes((mark + TEXT).encode(encoding))
    assert str(load_settings(config).voices) == "方言"


def test_another_encoding_is_refused_with_the_files_name(tmp_path):
    config = tmp_path / "paizhuo.toml"
    config.write_bytes(TEXT.encode("gbk"))
    with pytest.raises(SettingsError, match=r"paizhuo\.toml is not TOML in UTF-8"):
        load_settings(config)
