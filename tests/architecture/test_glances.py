from stillgreen.actions import glances
from stillgreen.cas import facts as f

FILES = ("b/one.py", "b/two.py", "b/deep/three.py", "c/four.py")
FACTS = [f.CONTENT + name for name in FILES]


def test_a_folder_stands_for_its_files_only_if_none_was_opened():
    packed = glances.packed({"b/one.py", "b/two.py", "no/fact.py"}, FACTS)
    assert packed == ("b/",)
    assert [glances.is_glanced(name, packed) for name in FILES] == [True, True, False, False]
    assert glances.packed({"b/one.py"}, FACTS) == ("b/one.py",)


def test_a_split_check_opened_what_any_part_opened():
    parts = [({"b/", "b/deep/", "c/"}, FACTS), (set(), FACTS[:1])]
    assert glances.joined(parts) == ("b/deep/", "b/two.py", "c/")
