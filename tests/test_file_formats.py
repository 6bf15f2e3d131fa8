import csv
import io
import json
import zipfile
from datetime import datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from retone import InputError
from retone.files.formats.plain import UnfinishedDocumentError
from retone.files.job import Job, Request
from retone.files.process import process_file

THANKS, WAIT = "Thanks a lot, café!", "The train\nis at 5."
FRENCH = "Je ne comprends pas pourquoi ce train est toujours en retard le matin."
TWO_TARGETS = [Request("joy"), Request("fear")]


@pytest.fixture
def process(tone, tmp_path):
    """Softens a file, whatever the targets; `process.read` holds the texts that were read."""

    def run(texts, _):
        go.read += texts
        return tone.soften_many(texts)

    def go(name, content=None, output=None, **options):
        source, go.read = tmp_path / name, []
        if content is not None:
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
        target = tmp_path / (output or f"out{source.suffix}")
        process_file(Job(source, target, force=True, **options), run)
        return target

    return go


def objects(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def table(path, **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


PLAIN = f'id,text\n007,"{THANKS}"\n008,"{WAIT}"\n'
SAVED_AS = {
    "plain": PLAIN,
    "semicolons": f'id;text\n1,5;{THANKS}\n2,5;"{WAIT}"\n',
    "tabs": f'id\ttext\n007\t{THANKS}\n008\t"{WAIT}"\n',
    "bom and quotes": f'\ufeff"text","id"\n"{THANKS}","007"\n"{WAIT}","008"\n',
    "crlf": f'id,text\r\n007,"{THANKS}"\r\n008,"{WAIT}"\r\n',
    "no last line end": PLAIN.rstrip(),
    "empty rows": f'\nid,text\n\n007,"{THANKS}"\n  \n008,"{WAIT}"\n,\n',
    "title": f"Tickets of March\n{PLAIN}",
    "a title like the column": f"Text\n\n{PLAIN}",
    "the name in a cell": f'id;text\na, text, b;{THANKS}\n2;"{WAIT}"\n',
    "export details": f"Exported,today\n\n{PLAIN}",
    "excel's hint": f"sep=,\n{PLAIN}",
    "letter case": PLAIN.replace("text", "TEXT "),
    "spaces after commas": f'id, "text"\n007, "{THANKS}"\n008, "{WAIT}"\n',
    "one column": f'text\n{THANKS}\n"{WAIT}"\n',
    "one column below remarks": f'sep=,\n# Exported today\ntext\n{THANKS}\n"{WAIT}"\n',
    "uneven rows": f'id,text,note\n007,"{THANKS}"\n008,"{WAIT}",,,\n',
    "unnamed index": f',text,kind\n0,"{THANKS}",text\n1,"{WAIT}",text\n',
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_as_people_save_it_is_read_right_and_kept(process, name):
    written = process("in.csv", SAVED_AS[name]).read_bytes().decode()
    assert sorted(process.read) == [THANKS, WAIT]
    assert written.count("unchanged") == 2
    characters = iter(written)
    assert all(character in characters for character in SAVED_AS[name])


def test_results_stand_under_their_names_in_uneven_rows(process):
    rows = table(process("in.csv", SAVED_AS["uneven rows"]))
    assert [(row["id"], row["retone_text"]) for row in rows] == [("007", THANKS), ("008", WAIT)]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(*[st.text('0a ,;\t|"\r\né=', max_size=6)] * 2), max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cells_come_out_as_they_went_in(process, pairs, delimiter, quoting):
    rows = [["a", "text", "b"], *([left, "Thanks!", right] for left, right in pairs)]
    csv.writer(content := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
    written = table(process("in.csv", content.getvalue()), delimiter=delimiter)
    assert [(row["a"], row["b"]) for row in written] == pairs
    assert all(row["retone_text"] == "Thanks!" for row in written)


@pytest.mark.parametrize("texts", [['"Oh', 'thanks"'], ['"Thanks" a lot', "Fine"]])
def test_tsv_without_quoting_keeps_its_rows_apart(process, texts):
    written = process("in.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    rows = table(written, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert [row["retone_text"] for row in rows] == texts


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_read_and_written(process, encoding):
    with pytest.raises(InputError, match="--encoding"):
        process("in.csv", PLAIN.encode(encoding))
    assert process("in.csv", encoding=encoding).read_text(encoding).count(THANKS) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", "id;body\n1;Hi, you, there\n", "the columns are 'id', 'body'"),
        ("in.csv", "id,body,kind\n1,Hi,text\n2,Ho,text\n", "may be 'id', 'body', 'kind'"),
        ("in.csv", "text\nHi, text, me\n", "may be 'text'"),
        ("in.csv", "body\nHi, you\n", "the columns are 'body':"),
        ("in.csv", "Text,TEXT\nHi,Ho\n", "several columns.*'Text', 'TEXT'"),
        ("in.csv", "id,text\n1,Hi, you\n", "line 2 has 3 cells"),
        ("in.csv", 'id,text\n1,"Hi\n2,Ho\n', "line 2 has a quote"),
        ("in.csv", "text,retone_status\nHi,x\n", "'retone_status' column already"),
        ("in.csv", "", "empty"),
        ("in.jsonl", '{"text": "Hi"}\n{"text": \n', "line 2 is not a JSON object"),
        ("in.jsonl", '{"body": "Hi"}\n', "the columns are 'body'"),
        ("in.parquet", "text\nHi\n", "as Parquet"),
        ("in.xlsx", "text\nHi\n", "as a workbook"),
        ("in.md", "Hi there.\n" * 20_000, "--lines"),
        ("in.pdf", "Hi", "what kind of file"),
    ],
    ids=lambda value: value[:24],
)
def test_a_doubtful_file_is_refused_before_any_work(process, tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        process(name, content)
    assert process.read == []
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_json_lines_keep_their_spelling_and_odd_cells_get_reasons(process):
    cells = [None, "", "a" * 100_001, FRENCH, ["Hi"]]
    lines = ['{"n": 1.10, "Text": "Thanks\\u0021"}', *(json.dumps({"text": c}) for c in cells)]
    written = process("in.jsonl", "\r\n".join(lines))
    assert written.read_bytes().startswith(lines[0][:-1].encode())
    assert [row["retone"]["reason_code"] for row in objects(written)] == [
        *("nothing_to_change", "empty", "empty", "too_long", "not_english", "not_text")
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1 thanks", "-2 thanks", "@ann thanks", " =A1"])
def test_written_text_is_never_a_formula(process, text):
    (row,) = table(process("in.csv", f"id,text\n1,{text}\n"))
    assert (row["text"], row["retone_text"]) == (text, f"'{text}")
    (row,) = table(process("in.jsonl", json.dumps({"n": -1, "text": text}), "out.csv"))
    assert (row["n"], row["text"]) == ("-1", f"'{text}")


@pytest.mark.parametrize("text", ["=1+1", "<r>Thanks & more</r>", "https://example.com"])
def test_a_new_workbook_holds_text_as_text(process, text):
    sheet = openpyxl.load_workbook(process("in.csv", f"id,text\n007,{text}\n", "out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:3]] == [
        *(("007", "s"), (text, "s"), (text, "s"))
    ]


def test_parquet_keeps_types_and_repeats_rows_for_each_target(process, tmp_path):
    source = pa.table(
        {
            "text": pa.array([THANKS, None]).dictionary_encode(),
            "price": [Decimal("1.10"), None],
            "at": pa.array([1, 2], pa.timestamp("ns")),
            "tags": [["a"], []],
        },
        metadata={"origin": "survey"},
    )
    pq.write_table(source, tmp_path / "in.parquet")
    written = pq.read_table(process("in.parquet", requests=TWO_TARGETS))
    assert written.select(source.column_names).equals(source.take([0, 0, 1, 1]))
    assert written.schema.metadata[b"origin"] == b"survey"
    assert written["retone_text"].to_pylist() == [THANKS, THANKS, "", ""]


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"strings_to_formulas": False}) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Tickets")
        sheet.write("A1", "March")
        sheet.write_row("A3", ["id", "Text", "sum", "day"])
        sheet.write_row("A4", ["007", "=1+1"])
        sheet.write_formula("C4", "=2*3", None, 6)
        sheet.write("D4", datetime(2024, 3, 1), book.add_format({"num_format": "d.m.yy"}))
        sheet.write_row("A6", ["008", "Thanks\r\na lot"])
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Tickets!$C$4:$C$4"})
        sheet.insert_chart("A9", chart)
    return tmp_path / "in.xlsx"


def test_a_workbook_keeps_all_it_had(process, workbook):
    written = process("in.xlsx")
    assert process.read == ["=1+1", "Thanks\r\na lot"]
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(written) as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    values = openpyxl.load_workbook(written, data_only=True)["Tickets"]
    assert [cell.value for cell in values[4][:6]] == [
        *("007", "=1+1", 6, datetime(2024, 3, 1), "=1+1", "unchanged")
    ]
    sheet = openpyxl.load_workbook(written)["Tickets"]
    assert (sheet["C4"].value, sheet["E3"].value) == ("=2*3", "retone_text")
    assert (sheet["E4"].data_type, sheet["F6"].value) == ("s", "unchanged")


def test_a_workbook_with_several_targets_has_a_row_for_each(process, workbook):
    sheet = openpyxl.load_workbook(process("in.xlsx", requests=TWO_TARGETS)).active
    assert [cell.value for cell in sheet["A"]] == ["id", "007", "007", "008", "008"]
    assert sheet["D2"].value == datetime(2024, 3, 1)


def test_two_likely_sheets_need_a_choice(process, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for month in ("May", "June"):
            book.add_worksheet(month).write_column("A1", ["text", f"See you in {month}."])
    with pytest.raises(InputError, match="--sheet one of 'May', 'June'"):
        process("in.xlsx")
    process("in.xlsx", sheet="june")
    assert process.read == ["See you in June."]


def test_a_document_is_one_text(process, tone):
    document = "# Notes\r\n\r\n```\r\nthis damn code\r\n```\r\n\r\nThanks a lot!"
    assert process("in.md", f"\ufeff{document}").read_bytes() == f"\ufeff{document}".encode()
    assert process.read == [document]


def test_text_that_failed_is_not_passed_on(process, tmp_path):
    with pytest.raises(UnfinishedDocumentError, match="not_english"):
        process("in.txt", FRENCH)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
    written = process("in.txt", f"Thanks!\r\n\r\n{FRENCH}\r\n", lines=True)
    assert written.read_bytes() == b"Thanks!\r\n\r\n[retone: failed (not_english)]\r\n"
