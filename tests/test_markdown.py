import pytest

from report.text.markdown import parse, parser, substitute


def maths_in(markdown):
    tokens = [each for token in parse(markdown) for each in (token, *(token.children or ()))]
    return [token.content.strip() for token in tokens if token.tag == "math"]


def filled(markdown):
    return substitute(markdown, lambda expression: f"<{expression}>", lambda expression: f"[{expression}]")


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5-$10",
        "from US$5 to US$ 7",
        "$5 (in US$)",
        r"\$x\$",
        "5$ or 10$",
        "`$x$`",
        "$5，或$10",
        "$",
    ],
)
def test_prices_and_code_are_not_mathematics(text):
    assert maths_in(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At $5 the slope $b_1 * c_2 * d$ is $0.98$.", ["b_1 * c_2 * d", "0.98"]),
        ("价格为$5，斜率$b$为正", ["b"]),
        ("$2x$ and $0 < \\beta < 1$", ["2x", "0 < \\beta < 1"]),
        ("$$1 \\text{ if $y$} $$ and $$b$$", ["1 \\text{ if $y$}", "b"]),
        ("so $$a = b$$ holds", ["a = b"]),
        ("so\n$$\na\n+ b\n- c\n$$\nholds", ["a\n+ b\n- c"]),
        ("- item\n\n  $$\n  a\n  $$", ["a"]),
    ],
)
def test_mathematics_is_found_whole(text, expected):
    assert maths_in(text) == expected


def test_live_values_are_replaced_in_text_and_mathematics_but_not_in_code():
    text = "{{ a }} `{{ b }}` $x^{{2}} = \\val{c}$\n\n```\n{{ d }}\n```\n\n    {{ e }}\n"
    assert filled(text) == text.replace("{{ a }}", "<a>").replace("\\val{c}", "{[c]}")


def test_a_parameter_opens_no_mathematics():
    assert filled("{{$a}} to {{$b}}, $\\val{$c}$") == "<$a> to <$b>, ${[$c]}$"


def test_names_in_backticks_work_in_live_values():
    assert filled("{{ m.coef.`a b` }} $\\val{`a b`}$") == "<m.coef.`a b`> ${[`a b`]}$"


def test_live_prices_stay_prices():
    assert filled("${{ a }}/${{ b }}") == r"\$<a>/\$<b>"


def test_what_is_put_in_is_not_read_again():
    assert substitute("{{ a }}", lambda _: "{{ b }}", str) == "{{ b }}"


def test_raw_html_and_script_links_stay_text():
    html = parser().render("<script>x</script> [a](javascript:x)")
    assert html == "<p>&lt;script&gt;x&lt;/script&gt; [a](javascript:x)</p>\n"


def test_chinese_emphasis_needs_no_spaces_and_lines_join_without_them():
    html = parser().render("**结论：**文字是**“正”**的\n下一行\nand\nthis")
    assert html == "<p><strong>结论：</strong>文字是<strong>“正”</strong>的下一行\nand\nthis</p>\n"
