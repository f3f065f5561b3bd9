import tracemalloc

import pytest

from megamul._inputs.messages import MAX_BYTES, parse

VALUES = [12, -3, 0, 1500]


@pytest.mark.parametrize(
    "text",
    [
        "12,-3,0,1500",
        "12, -3, 0, 1500,\n",
        "12;-3;0;1500;;",
        "12\t-3\t0\t1500",
        "  12  −3 +0   1_500 ",
        "\ufeff12\r\n-3\r\n\r\n0\r\n1500\r\n",
        "12\r-3\r0\r1500",
        "12,\n-3,\n0,\n1500,\n,\n",
        '"12","-3","0","1500"',
        "[12, -3,\n 0, 1500]\n",
        "[  12   -3\n    0 1500]",
        "(12, -3, 0, 1500)",
        "# doses\n12  # the first\n-3\n0\n1500",
        "0xC -0b11 00 0X5dc",
        "12.0\n-3.00\n0.\n1.500000000000000000e+03",
    ],
)
def test_one_list_in_many_spellings(text):
    assert parse(text.encode()) == VALUES


@pytest.mark.parametrize(
    "text",
    [
        "dose\n12\n-3\n0\n1500",
        'name,dose\n"Lee, A",12\n"B\nC",-3\nD,0\n\nE,1500\n,\n',
        "\ufeffDoses in May\r\n\r\nweight; Dose \r\n70,5;12\r\n80;-3\r\n1;0\r\n2;1500\r\n",
        "dose\r\r\n12\r\r\n-3\r\r\n0\r\r\n1500\r\r\n\r\r\n",
        'dose,note\n12,"5"" tall" \n-3,"a\nb" \n0,5" tall\n1500,"Big" Al',
        "firm,dose\nA,12\nTotal Energies,-3\nSum Ting,0\nTotal Wine,1500",
        "dose,rating,note\n12,Good,\n-3,Poor,total loss\n0,Good,\n1500,Average,",
        "kind,dose\ntotal,12\ntotal,-3\ntotal,0\ntotal,1500",
        "dose\tname\n12\ta\n-3\n0\tc\n1500\td",
    ],
)
def test_a_column(text):
    assert parse(text.encode(), "dose") == VALUES


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", None, "it holds no values"),
        ("[]", None, "it holds no values"),
        ("1,,3", None, "line 1: a value is missing"),
        ("1\n2.5", None, "line 2: '2.5' is not an integer"),
        ("1\nnan", None, "line 2: 'nan' is not an integer"),
        ("1\n#N/A\n3", None, "line 2: '#N/A' is not an integer"),
        ("1,#DIV/0!,3", None, "line 1: '#DIV/0!' is not an integer"),
        ("name,dose\na,1\nTotal,1", "dose", "line 3: a row of totals"),
        ("dose,name\n10,a\n20,b\n30,Total\n", "dose", "line 4: a row of totals"),
        ("name,dose\na,10\nb,20\nTotal dose,31\n", "dose", "line 4: a row of totals"),
        ("name,dose\na,10\nb,20\nTOTAL (mg):,30\n", "dose", "line 4: a row of totals"),
        ("name,dose\nWard totals,30\na,10\nb,20\n", "dose", "line 2: a row of totals"),
        ("name,dose\nz,1\na,10\nb,20\nEast Total,30\nc,5", "dose", "line 5: a row of totals"),
        ("id,name,dose\n1,a,10\n2,b,20\n3,Summe,30\n", "dose", "line 4: a row of totals"),
        ("name,dose\na,10\nb,20\n,30\n", "dose", "line 4: a row of totals"),
        ("name,dose\na,10\nb,21\nAverage,16\n", "dose", "line 4: a row of totals"),
        ('dose\n10\n""\n20\n', "dose", "line 3: a value is missing"),
        ('dose\n10\n20\n""\n', "dose", "line 4: a value is missing"),
        ("dose\n10\n\n20\n", "dose", "line 3: a value is missing"),
        ("dose,\n,\n10,\n", "dose", "line 2: a value is missing"),
        ('name,dose,note\na,10,"on leave\nb,20,x\n', "dose", "line 2: .* quotation mark"),
        ('name,dose,note\na,10,"on leave\nb,20,"x"\nc,30,y', "dose", "line 2: .* quotation mark"),
        ('name,dose\na,"1\n2"\n', "dose", r"line 2: '1\\n2' is not an integer"),
        ("1\t\t3\n", None, "line 1: a value is missing"),
        ("1\t \t3\n", None, "line 1: a value is missing"),
        ("\t2\t3\n", None, "line 1: a value is missing"),
        ("1\n#NV\n3", None, "line 2: '#NV' is not an integer"),
        ("[1, 2", None, r"'\[1' is not an integer"),
        ("1.500", None, "'1.500' is ambiguous"),
        ("1,500\n2,300", None, "line 1: '1,500' looks like several values"),
        ("12\n1 500", None, "line 2: '1 500' looks like several values"),
        ("1,500, 2,300", None, "1,500 could be one value or more"),
        ("1,5;2,5", None, "both commas and semicolons"),
        ("1.23457E+11", None, "may have lost digits"),
        ("9" * 5000, None, r"'9{40}\.\.\.' is not an integer"),
        ("dose\n12", None, "line 1: 'dose' is not a value; name a heading with --column"),
        ("dose\n12", "age", "no column has the heading 'age'"),
        ("dose,dose\n1,2", "dose", "2 columns have the heading"),
        ("dose\n1,500", "dose", "line 2: more cells than there are headings"),
        ('dose\n"1,500"', "dose", "line 2: '1,500' is ambiguous"),
        ("name,dose\na,1\nb,\n", "dose", "line 3: a value is missing"),
    ],
)
def test_what_could_be_misread(text, column, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text.encode(), column)


@pytest.mark.parametrize(("text", "column"), [("1\n", None), ("1,", None), ("1\t", None), ("1\n", "dose")])
def test_reading_stops_at_the_first_value_too_many(text, column):
    data = (f"{column}\n" * bool(column) + text * 500_000 + "x").encode()
    tracemalloc.start()
    values = parse(data, column, most=32)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert values == [1] * 33
    assert peak < 8 * len(data)


def test_what_is_no_text_or_too_much():
    with pytest.raises(ValueError, match="not UTF-8 text"):
        parse("1,2".encode("utf-16"))
    with pytest.raises(ValueError, match="too large"):
        parse(b"1" * (MAX_BYTES + 1))
