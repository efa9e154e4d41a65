"""Libraries that are used through objects: subclasses in tests, parts of a document, plugins, and lost methods."""

import pytest

from tests.support.reviews import review

PYTHON = {
    "forms.py": """
        class Form:
            def _cleaned(self, text):
                return text.«strip→lstrip»() if self.trims else text

            def read(self, text):
                return self._cleaned(text)

        class Section:
            def __init__(self):
                self._lines = []

            def add(self, line):
                self._lines.«append(line)→insert(0, line)»

        class Page:
            def __init__(self):
                self._body = Section()

            def __getitem__(self, name):
                return self._body

            def text(self):
                return " ".join(self._body._lines)

        class Tag:
            def __init__(self, name):
                self.name = name

            def upper(self):
                return self.name.upper()

            «def __eq__(self, other):
                return self.name == other.name→»

        class Word:
            def __init__(self):
                self._letters = ""

            def size(self):
                return len(«self._letters→set(self._letters)»)

        def words(text):
            made = Word.__new__(Word)
            made._letters = text
            return {"found": [made]}

        def greeting(user):
            return user.name.«title→capitalize»()

        def checked(count):
            if count < 0:
                raise «ValueError→KeyError»(count)
            return count
    """,
    "test_forms.py": """
        from not_installed.helpers import given
        from forms import Form, Page, Tag, checked, greeting, words

        def test_form():
            class Trimmed(Form):
                trims = True
            Trimmed().read("a")

        def test_greeting():
            class User:
                def __init__(self, name):
                    self.name = name
            greeting(User("Ada King"))

        def test_page():
            page = Page()
            page["body"].add("a")
            page.text()

        def test_the_rest():
            Tag("a").upper(), checked(1), words("ab")["found"][0].size()
    """,
}
SCRIPTS = {
    "package.json": '{"name": "clock", "jest": {"setupFiles": ["<rootDir>/test/setup.js"]}}',
    "src/index.js": """
        export class Time { constructor(hour) { this.hour = hour } }
        export const use = (plugin) => { plugin(Time) }
    """,
    "src/noon.js": "export default (kind) => { kind.prototype.isLate = function () { return this.hour «>→>=» 12 } }",
    "test/setup.js": "globalThis.clock = require('../dist/index.js')",
    "test/noon.test.js": """
        import noon from '../lib/noon'
        const built = require('fs').readFileSync('dist/absent.js')
        class Checked extends clock.Time {}
        clock.use(noon)
        it('is late', () => expect(new Checked(15).isLate()).toBe(true))
    """,
}


@pytest.fixture(scope="module")
def reviewed(client):
    return review(client, PYTHON)


def test_a_test_s_own_subclass_is_made_again(reviewed):
    assert reviewed.told("Form._cleaned")[0] == "type('Trimmed', (Form,), {'trims': True})().read('a ')"


def test_a_test_s_own_record_becomes_a_namespace(reviewed):
    assert reviewed.told("greeting")[0].startswith("greeting(SimpleNamespace(name=")


def test_a_change_to_a_part_is_seen_in_its_whole(reviewed):
    call = reviewed.told("Section.add")[0]
    assert (call.count("].add("), call.endswith("obj.text()")) == (2, True)


def test_an_object_from_inside_a_result_is_reached_again(reviewed):
    assert reviewed.told("Word.size")[0] == "words('aa')['found'][0].size()"


def test_a_removed_method_is_compared_with_what_takes_its_place(reviewed):
    assert reviewed.told("Tag.__eq__")[1:] == ("True", "False")
    assert reviewed.functions["Tag.__eq__"].change == "removed"


def test_another_class_of_error_is_a_finding_where_the_change_names_it(reviewed):
    assert reviewed.told("checked") == ("checked(-1)", "raises ValueError: -1", "raises KeyError: -1")


def test_a_plugin_is_installed_again_though_the_test_needs_a_set_up_file_and_a_build(client):
    assert review(client, SCRIPTS).told("default")[0] == "clock_.use(noon); new Time(12).isLate()"


def test_a_new_helper_is_not_blamed_for_a_crash_that_its_caller_always_had(client):
    source = """
        «→def _share(total, people):
            return total // people»

        def split(total, people):
            return «total // people→_share(total, people)»
    """
    files = {"bills.py": source, "test_bills.py": "import bills\ndef test_split(): bills.split(6, 2)"}
    assert review(client, files).json["verdict"] == "survived"
