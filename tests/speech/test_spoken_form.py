import pytest

from vtuber.speech.spoken_form import spoken_form


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$1, $0.99, £2.01 or 5€", "1 dollar, 99 cents, 2 pounds and 1 penny or 5 euros"),
        ("$1,999.00 or $2.5M or $5 million", "1,999 dollars or 2.5 million dollars or 5 million dollars"),
        ("$2000, -$3, $3-5", "2000 dollars, minus 3 dollars, 3 dollars to 5 dollars"),
        ("I have 1,000 fans and 3.14 pies", "I have 1,000 fans and 3.14 pies"),
        ("5 + 3 = 8", "5 plus 3 equals 8"),
        ("5 - 3=2, 2x4, 6 / 2, 2^3", "5 minus 3 equals 2, 2 times 4, 6 divided by 2, 2 to the power of 3"),
        ("3 < 5 >= x", "3 less than 5 at least x"),
        ("3-5 days, ~5, #1, 9/10", "3 to 5 days, about 5, number 1, 9 out of 10"),
        ("1 1/2 cups", "1 and one half cups"),
        ("2024-05-08", "May 8th, twenty twenty-four"),
        ("at 5:00, 5:05 or 6:00 p.m. today", "at 5 o'clock, 5 oh 5 or 6 P-M today"),
        ("in 1999 and the '80s", "in nineteen ninety-nine and the eighties"),
        ("1 km, 2.1kg, 20°C, 10k", "1 kilometer, 2.1 kilograms, 20 degrees Celsius, 10 thousand"),
        ("Dr. Lee vs. St. John, e.g. on Mt. Fuji", "Doctor Lee versus Saint John, for example on Mount Fuji"),
        ("Jonas E. Smith of example.com", "Jonas E Smith of example dot com"),
        ("hello~", "hello."),
        ("yes/no", "yes no"),
    ],
)
def test_english(written, spoken):
    assert spoken_form(written, "en") == spoken


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("¥3.5和$20", "三点五元和二十美元"),
        ("5+3=8", "五加三等于八"),
        ("2024年有50%", "二零二四年有百分之五十"),
        ("2个，第2个，12个", "两个，第二个，十二个"),
        ("1,010和100005和115", "一千零一十和十万零五和一百一十五"),
        ("3:30是-5°C", "三点三十分是负五度"),
    ],
)
def test_chinese(written, spoken):
    assert spoken_form(written, "zh") == spoken


def test_other_languages_get_no_english_words():
    assert spoken_form("Dr. Roth hat 1999 5 €", "de") == "Dr. Roth hat 1999 5 €"
