"""Pasted numbers are read as typed, or refused with the value named."""

import numpy as np
import pytest

READ = """([text, mark]) => {
    try {
        return readNumbers(text, undefined, mark).values;
    } catch (refusal) {
        if (!(refusal instanceof Refusal)) throw refusal;
        return [refusal.message, refusal.fields.value, refusal.fields.line];
    }
}"""


@pytest.mark.parametrize(
    "text, values",
    [
        ("", []),
        ("1,5", [1.5]),
        ("1,5\r\n2\r\n\r\n0,25\r\n", [1.5, 2, 0.25]),
        ("1.5\r2.5", [1.5, 2.5]),
        ("\ufeffwaiting time (s)\n1,5\n2", [1.5, 2]),
        ("week 12\n3\n4", [3, 4]),
        ("x\n1 2 3", [1, 2, 3]),
        ("\t1,5\t\n\t2,5\t\n\t\t\n", [1.5, 2.5]),
        ("1,5;;\n;;\n2,5;;", [1.5, 2.5]),
        ("1,5\t2,5\t\t3", [1.5, 2.5, 3]),
        ("1,5; 2,5;3", [1.5, 2.5, 3]),
        ("1,5 2,5", [1.5, 2.5]),
        ("1, 2, 3,", [1, 2, 3]),
        ("1,0,1,1", [1, 0, 1, 1]),
        ("1.5,2.5", [1.5, 2.5]),
        ("[1.5, -2]", [1.5, -2]),
        ("100 200 300", [100, 200, 300]),
        ('"1,5"\n"2,5"', [1.5, 2.5]),
        ("\xa0−1,5\xa0\n–2\n+3\n\u200e-4", [-1.5, -2, 3, -4]),
        ("1\xa0234,5\n2\u202f000", [1234.5, 2000]),
        ("1 234,5\n987", [1234.5, 987]),
        ("1'234.5\n.5\n,5\n5.", [1234.5, 0.5, 0.5, 5]),
        ("1,5E-03\n2e2", [0.0015, 200]),
        ("1,250\n0,125", [1.25, 0.125]),
        ("1.250\n2.5", [1.25, 2.5]),
        ("1.250\n1.234,5", [1250, 1234.5]),
        ("1,250\n1,234,567", [1250, 1234567]),
    ],
)
def test_read_as_typed(scripts, text, values):
    assert scripts.evaluate(READ, [text, ""]) == values


@pytest.mark.parametrize(
    "text, reason, value, line",
    [
        ("0,03\n#DIV/0!\n1,5", "unreadable", "#DIV/0!", 2),
        ("#N/A\n1", "unreadable", "#N/A", 1),
        ("NaN\n1", "unreadable", "NaN", 1),
        ("x\n\n1\nmean", "unreadable", "mean", 4),
        ("1\n-\n2", "unreadable", "-", 2),
        ("1\n5%", "unreadable", "5%", 2),
        ("1\n0x10", "unreadable", "0x10", 2),
        ("1\n10²", "unreadable", "10²", 2),
        ("1\n1.2.3", "unreadable", "1.2.3", 2),
        ("1\n12-03-2024", "unreadable", "12-03-2024", 2),
        ("1\nInfinity", "unreadable", "Infinity", 2),
        ("1\n1e999", "extreme", "1e999", 2),
        ("1\n1e-999", "extreme", "1e-999", 2),
        ("987\n1,250", "ambiguous", "1,250", 2),
        ("1.250\n987,5", "ambiguous", "1.250", 1),
        ("120,135,150", "several", "120,135,150", 1),
        ("1 000", "several", "1 000", 1),
        ("1\t2\n3\t4", "columns", "1\t2", 1),
        ("a\tb\n1\t2", "columns", "1\t2", 2),
        ("day,count\n1,3\n2,5", "columns", "1,3", 2),
        ("1;2\n3;4", "columns", "1;2", 1),
        ("1 200\n3 400", "columns", "1 200", 1),
        ("171 180 165\n177 190 158\n168", "columns", "171 180 165", 1),
    ],
)
def test_refused_by_name(scripts, text, reason, value, line):
    assert scripts.evaluate(READ, [text, ""]) == [reason, value, line]


def test_the_reader_settles_an_ambiguous_mark(scripts):
    assert scripts.evaluate(READ, ["987\n1,250", ","]) == [987, 1.25]
    assert scripts.evaluate(READ, ["987\n1,250", "."]) == [987, 1250]


def test_too_many(scripts):
    assert scripts.evaluate(READ, ["1\n" * 100_001, ""])[0] == "many"


def test_no_spelling_of_a_column_is_misread(scripts):
    rng, read = np.random.default_rng(1), 0
    spellings = [(".", ""), (",", ""), (".", ","), (",", "."), (",", "\xa0"), (".", "'")]
    for _ in range(200):
        decimals, (mark, group) = rng.integers(5), spellings[rng.integers(len(spellings))]
        x = rng.normal(0, 10 ** rng.uniform(0, 7), rng.integers(2, 6)).round(decimals)
        marks = str.maketrans({".": mark, ",": group})
        text = "\r\n".join(f"{each:,.{decimals}f}".translate(marks) for each in x)
        got = scripts.evaluate(READ, [text, ""])
        if got[0] == "ambiguous":
            got, read = scripts.evaluate(READ, [text, mark]), read - 1
        assert got == pytest.approx(x, rel=1e-12), text
        read += 1
    assert read > 150
