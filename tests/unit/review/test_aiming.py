"""What a change's text gives the search from recorded calls, and the edits that are tried in order."""

import ast
from random import Random

import pytest

from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.python.usages import term_of
from counterexample_orchestrator.jobs.review.recorded import sweep, targeted, terms, text_edits
from counterexample_orchestrator.jobs.review.recorded.clues import clues_in
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Material


def recorded(call, old, new, **fields):
    seed = terms.compound("lines", "", [term_of(ast.parse(call, mode="eval").body)], [""], "python")
    return seed, Corpus(Material("python", [seed], clues_in(old, new, ""), **fields))


def swept(call, old, new, **fields):
    return [offer.term.text for offer in sweep.edits(*recorded(call, old, new, **fields), Random(0))]


def test_the_key_above_a_changed_entry_is_near_and_the_other_keys_are_not():
    table = "STYLES = {\n  'plain': Style(\n    ' ',\n  ),\n  'boxed': Style(\n    '|',\n  ),\n}"
    clues = clues_in(table, table.replace("|", "!"), "")
    assert (clues.changed.texts, {*clues.near.texts}) == (["|", "!"], {"|", "!", "boxed"})


def test_what_a_changed_line_names_is_near():
    assert (
        "%" in clues_in("def f(x):\n  return x", "def f(x):\n  return x + SIGN", "", {"SIGN": "SIGN = '%'"}).near.texts
    )


def test_samples_favour_the_part_of_a_pattern_that_changed():
    months = "jan|feb|mar|apr|may|jun|jul|aug|oct|nov|dec"
    pattern, rng = patterns.parse(rf"\d (?:{months}|sept)", rf"\d (?:{months}|sep)"), Random(0)
    assert sum(patterns.sample(pattern, rng).endswith("sept") for _ in range(100)) > 60


def test_options_are_read_from_a_pattern_with_the_values_that_they_are_compared_with():
    clues = clues_in("", "const { gap = 1, mode } = options;\nif (mode === 'wide' || typeof gap === 'string') {}", "")
    assert (clues.near.options, clues.compared) == (["gap", "mode"], {"mode": ["wide"]})


@pytest.mark.parametrize(
    ("call", "old", "new", "wanted"),
    [
        ("pick([1, 2], tags=['a'])", "tags is not None", "tags", "pick([1, 2], tags=[])"),
        ("pick([1, 2])", "if x is None: continue", "", "pick([1, 2, None])"),
        ("parse('a')", r"END = r'\Z'", "END = '$'", r"parse('a\n')"),
        ("parse('a')", "if ord(c) > 0x7FF: pass", "", "parse('\u07ff')"),
        ("product('ab')", "tuple(iterables) * 2", "tuple(iterables * 2)", "product(iter('ab'))"),
        ("pad('a', {'width': 2})", "if options['trim']: pass", "", "pad('a', {'width': 2, 'trim': True})"),
    ],
)
def test_the_first_edits_hold_what_the_change_suggests(call, old, new, wanted):
    assert wanted in swept(call, old, new)[:25]


def test_a_parameter_that_no_test_passes_gets_the_values_that_it_is_compared_with():
    optional = {"pad": {"side": terms.scalar("left", "python")}}
    assert "pad('a', side='both')" in swept("pad('a')", "if side == 'both': pass", "", optional=optional)


def test_new_code_is_given_no_other_type_and_loses_no_field():
    for call in swept("pad(['a'], {'width': 2})", "", "if x is None: iterate()", stays_near=True):
        members, options = eval(call, {"pad": lambda *args: args})
        assert (type(members), options.keys(), None in members) == (list, {"width"}, False)


@pytest.mark.parametrize(
    ("call", "old", "new", "wanted"),
    [
        ("kind('ORDER BY')", "word.upper() == KEY", "word == KEY", "kind('order by')"),
        ("kind('a b')", "text.strip()", "text", "kind(' a b ')"),
        ("port('80')", "text.isascii() and text.isdigit()", "text.isdigit()", "port('8\u0660')"),
        ("load({'a': 1})", "isinstance(data, Mapping)", "isinstance(data, dict)", "load(UserDict({'a': 1}))"),
        ("cut('abc', limit=2)", "if limit is None: pass", "if not limit: pass", "cut('abc', limit=0)"),
    ],
)
def test_every_recorded_call_gets_the_edits_that_the_kind_of_change_calls_for(call, old, new, wanted):
    assert wanted in [offer.term.text for offer in targeted.edits(*recorded(call, old, new))]


def test_a_change_of_no_such_kind_calls_for_none():
    assert not list(targeted.edits(*recorded("total([1, 2], 'a b')", "a + b", "a - b")))


def test_a_limit_is_crossed_by_depth_by_parts_and_by_length():
    assert {"f" + "(" * 7 + "a,b" + ")" * 7, "f(" + "a," * 6 + "b)", "aaaa😀"} <= {*text_edits.past(5, "f(a,b)")}


def test_a_scenario_can_end_at_each_of_its_earlier_calls():
    lines = [term_of(ast.parse(line, mode="eval").body) for line in ("Stock(5)", "obj.take(2)", "obj.left()")]
    scenario = terms.compound("lines", "", lines, ["obj", "", ""], "python")
    assert [terms.texts_of(shorter, "python") for shorter in terms.beginnings(scenario, "python")] == [
        ("Stock(5)",),
        ("obj = Stock(5)", "obj.take(2)"),
    ]


def test_a_time_is_moved_to_other_zones_where_the_change_speaks_of_them():
    edits = targeted.edits(*recorded("day(datetime(2020, 1, 2, 3, 4, 5))", "at.astimezone()", "at"))
    assert "day(datetime(2020, 1, 2, 3, 4, 5, tzinfo=timezone(timedelta(hours=13))))" in [
        offer.term.text for offer in edits
    ]
