"""The list of the public types that are most likely to refuse a user's code."""

from typewright import annotate

SOURCE = '''
def send(body, is_last=False):
    """
    Args:
        body (str or bytes): What to send.
    """
def find(name="a"):
    return None if name else 1
def _private(body):
    """
    Args:
        body (str or bytes): What to send.
    """
'''


def test_the_riskiest_public_types_come_first_with_what_they_refuse(project):
    report = annotate(project.write({"m.py": SOURCE}).root / "m.py", verify=False)
    review = report.summary["review"]
    assert [(each["function"], each["name"]) for each in review] == [
        ("send", "body"),
        ("find", "return"),
        ("find", "name"),
    ]
    assert (review[0]["refuses"], review[0]["evidence"]) == ("`bytearray(1)`", "docstring")
    assert "str or bytes" in review[0]["reason"]
    assert "def send(" in project.read("m.py").splitlines()[review[0]["line"] - 1]
    assert "send: `body` is `str | bytes`, which refuses `bytearray(1)`" in report.summary_text
    assert annotate("m.py", verify=False).summary["review"] == []


def test_the_list_is_a_tenth_of_the_public_types_and_the_text_shows_its_start(project):
    project.write({"m.py": "".join(f"def f{n}(size=1): ...\n" for n in range(200))})
    report = annotate("m.py", verify=False, diff=True)
    assert len(report.summary["review"]) == 20
    assert (report.summary_text.count("which refuses"), "and 15 more" in report.summary_text) == (5, True)
    assert annotate("m.py", verify=False, diff=True, explain=True).summary_text.count("which refuses") == 20


def test_closed_keywords_refuse_another_keyword(project):
    project.write({"m.py": "def send(**options):\n    print(options.get('retries', 3))\n"})
    review = annotate("m.py", verify=False).summary["review"]
    assert [(each["name"], each["refuses"]) for each in review] == [
        ("options", "a keyword that it does not list")
    ]
