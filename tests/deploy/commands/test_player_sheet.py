"""Reading players from CSV as spreadsheets save it."""

import pytest

from deploy.commands.support.player_sheet import read_sheet
from deploy.errors import CommandError
from gateway.http.spreadsheet import UTF8_MARK, as_text, rows_as_csv

HEADER = "external_id,name,cards\n"
CLEAN = f"{HEADER}u-1,小李,1200\n007,阿花,12\n"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        (path := tmp_path / "players.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, encoding)

    return read


def values(sheet):
    return [(row.external_id, row.nickname, row.cards) for row in sheet.rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "sep=^\n" + CLEAN.replace(",", "^"),
        '"Players, May",,\n,,\n\n' + CLEAN.replace("\n", "\n,,\n\n"),
        ' External ID ,NAME, Cards\n u-1 ,小李, "1,200"\n="007",阿花,12.0\n',
        "序号;房卡（张）;昵称;用户ID\n1;1.200,00;小李;u-1\n2;１２张;阿花;'007\n",
        'external_id,name,cards,note\nu-1,小李,1 200,"two\nlines"\n007,阿花,12\n',
        f"{HEADER}u-1,小李,1200,\n007,阿花,12,\n",
        f"{HEADER}u-1,小李,1200\n{HEADER}007,阿花,12",
    ],
)
def test_every_form_gives_the_same_rows(read, content):
    sheet = read(content)
    assert (values(sheet), sheet.bad) == ([("u-1", "小李", 1200), ("007", "阿花", 12)], [])


def test_gbk_needs_its_name(read):
    with pytest.raises(CommandError, match=r"Line 2 .* --encoding gbk"):
        read(CLEAN.encode("gbk"))
    assert values(read(CLEAN.encode("gbk"), "gbk")) == values(read(CLEAN))
    with pytest.raises(CommandError, match="no text encoding called 'chinese-ish'"):
        read(CLEAN, "chinese-ish")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00\xff", "is a workbook"),
        ("\n\n", "is empty"),
        (HEADER, "no players"),
        ("Players\nexternal_id;name;coins\n1;a;2\n", "Line 2 has .*'coins', and lacks cards"),
        ("u-1,小李,1200\n", "lacks external_id, name, cards"),
        ("external_id,name,cards,Cards\n1,a,2,3\n", "'cards' and 'Cards' for cards"),
    ],
)
def test_a_file_that_cannot_be_read(read, content, cause):
    with pytest.raises(CommandError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",a,1", "external_id is empty"),
        ("1.23457E+11,a,1", "rewritten as a number"),
        ("1042.0,a,1", "rewritten as a number"),
        ("430702199001011000,a,1", "as if rounded"),
        ("#N/A,a,1", "spreadsheet's error"),
        ("a\0b,a,1", "not one line"),
        ("x" * 201 + ",a,1", "at most 200"),
        ("合计,,1212", "row of totals"),
        ("x,a", "cards is empty"),
        ("x,a,-3", "negative"),
        ("x,a,1.5", "not a whole number"),
        ('x,a,"1,20"', "not a whole number"),
        ("x,a,1.000", "decimal point or a thousands separator"),
        ("x,a,1000000001", "more than"),
        ("x,a,1,200", "4 cells"),
        ('x,"a,1', "quotation mark"),
    ],
)
def test_a_bad_row_is_named_and_spoils_no_other(read, row, cause):
    sheet = read(f'{HEADER}u-1,"two\nlines",1\n\n{row}\nu-2,b",2\n')
    assert [each.external_id for each in sheet.rows] == ["u-1", "u-2"]
    ((line, told),) = sheet.bad
    assert line == 5
    assert cause in told


def test_no_row_of_a_repeated_id_is_taken(read):
    sheet = read(f"{HEADER}a,x,1\nb,x,1\n'a,x,1\nc,x,1\nc,x,lots\n")
    assert values(sheet) == [("b", "x", 1)]
    assert [line for line, _ in sheet.bad] == [2, 4, 5, 6]
    assert "lines 2, 4" in sheet.bad[0].cause


def test_a_player_above_the_header_is_no_title(read):
    assert read(f"a,x,1\n{CLEAN}").bad == [(1, "it is above the header, which is on line 2")]


def test_a_long_id_may_end_in_zeros_by_chance(read):
    assert read(f"{HEADER}430702199001011000,a,1\n430702199001011234,b,1\n").bad == []


def test_our_own_export_reads_back(read):
    texts = ["007", "=1+1", "'tis", "a;=b", "1.23457E+11", "3月8日", 'say "hi", Li']
    rows = [(as_text("1234"), as_text(text), as_text(text), 5, 0) for text in texts]
    sheet = read(UTF8_MARK + rows_as_csv([("id", "name", "external_id", "cards", "held"), *rows]))
    assert values(sheet) == [(text, text, 5) for text in texts]
    assert {row.exported_id for row in sheet.rows} == {"1234"}
    assert values(read(f"{HEADER}a,'tis,1\n")) == [("a", "'tis", 1)]
