"""Cutting pages down."""

from hypothesis import given
from hypothesis import strategies as st

from counterexample.v1 import research_pb2 as pb
from counterexample_research.cleaning import clean_text
from counterexample_research.passages import passage
from counterexample_research.questions import questions

ROUND, COINS = questions([pb.Topic(trap="python-round"), pb.Topic(problem="Coin Change")])
PIECES = ["Coin Change", "\nExample 1:\n", "\nConstraints:\n", "even choice", "round. ", "\n\n", "word ", "x", "İ😀"]
pages = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 1, 40, 900])), max_size=8).map(
    lambda runs: "".join(piece * times for piece, times in runs).strip()
)


@given(pages, st.sampled_from([ROUND, COINS]))
def test_text_and_quote_are_the_pages_own_words_within_their_limits(page, question):
    text, quote = passage(page, question)
    assert bool(text) == bool(page)
    assert len(text) <= 6000
    assert len(quote) <= 400
    assert quote in text
    assert quote in page
    assert all(part.strip() in page for part in text.split("[…]"))


@given(*[st.integers(0, 900)] * 4)
def test_no_section_of_a_problem_crowds_out_another(menu, story, examples, comments):
    bounds = "Constraints:\n1 <= n <= 10^5\n"
    page = "Menu item\n" * menu + "Coin Change\n" + "A long story.\n" * story + "Example 1:\nInput: n = 1\n"
    page += "Output: 1 or so\n" * examples + bounds + "A comment.\n" * comments
    text, quote = passage(page.strip(), COINS)
    assert all(part in text for part in ("Coin Change", "Example 1:\nInput: n = 1", bounds.strip()))
    assert quote.startswith(bounds.strip())


def test_a_bound_is_never_cut_short():
    text, quote = passage("Constraints:\n" + "1 <= n <= 1000000\n" * 1000, COINS)
    assert set(text.splitlines()) == set(quote.splitlines()) == {"Constraints:", "1 <= n <= 1000000"}


def test_a_contests_bounds_are_in_its_input_section():
    page = "Coin Change\nPay up.\nInput\nOne integer n (1 ≤ n ≤ 100).\nOutput\nThe answer.\nExamples\nInput\n3"
    assert passage(page, COINS) == (page, "Input\nOne integer n (1 ≤ n ≤ 100).")


def test_rare_keywords_outweigh_common_ones_even_across_lines():
    rule = "Ties go to the even\nchoice."
    assert passage("Look around. " * 900 + rule + "\n\nMore.", ROUND).quote.endswith(rule)


@given(st.text(st.characters(categories=["Cc", "Cs", "Cf", "L", "Z"])))
def test_clean_text_can_be_encoded_and_holds_no_controls(text):
    assert not set(clean_text(text).encode()) & (set(range(32)) - set(b"\n\t"))
