"""`textcleanse run` on CSV files."""

import pytest


def test_only_the_chosen_cells_change(cli, tmp_path):
    (tmp_path / "in.csv").write_bytes(
        '\ufeffid,name,note\r\n007," Zoë, ""Z"" ",NA\r\n\r\n1.10,ÅSA,5" disk\r\n3'.encode()
    )
    cli("run", "in.csv", "-o", "out.csv", "-f", "name", "--do", "fold_latin,trim,lower")
    assert (
        tmp_path / "out.csv"
    ).read_bytes() == '\ufeffid,name,note\r\n007,"zoe, ""z""",NA\r\n\r\n1.10,asa,5" disk\r\n3'.encode()


def test_options_in_do(cli, tmp_path):
    (tmp_path / "in.csv").write_text('code\n"a,b:c"\n')
    assert (
        cli("run", "in.csv", "-f", "code", "--do", r"remove_chars:\,\:,keep_start:2,pad_start:4:fill=x").stdout
        == b'code\n"xxab"\n'
    )


@pytest.mark.parametrize(
    ("content", "arguments", "status", "message"),
    [
        ("id,name\n1,a\n", ["-f", "nmae", "--do", "trim"], 2, "(did you mean 'name'?); choose from id, name"),
        ("id,name\n1,a\n", ["-f", "name", "--do", "trimm"], 2, "did you mean 'trim'"),
        ('id,name\n1,a\n2,"b\n3,"c"\n', ["-f", "name", "--do", "trim"], 1, "line 3: a quote is opened and not closed"),
        ("id,name\n1,Smith, John\n", ["-f", "name", "--do", "trim"], 1, "line 2: the row has 3 cells"),
    ],
)
def test_a_failed_run_leaves_the_old_output(cli, tmp_path, content, arguments, status, message):
    (tmp_path / "in.csv").write_text(content)
    (tmp_path / "out.csv").write_text("old")
    assert message in cli("run", "in.csv", "-o", "out.csv", *arguments, status=status).stderr
    assert (tmp_path / "out.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 2
