"""The types of keys."""

from tests.planned import Planned


def test_a_value_given_to_one_wrapper_counts_for_the_callee_and_its_other_wrappers(project):
    source = """
        def send(body="", retries=1, tag=""):
            print(body, retries, tag)

        def post(**kw):
            kw["tag"] = str(kw.pop("tag"))
            send(**kw)

        def put(**kw):
            send(**kw)

        def upload(**kw):
            post(**kw)

        upload(body=b"raw", tag=1)
    """
    planned = Planned(project, source)
    assert planned.types("put") == {"body": "str | bytes", "retries": "int", "tag": "str"}
    assert planned.types("post")["body"] == "str | bytes"


def test_a_key_that_is_only_read_has_the_class_that_callers_pass(project):
    source = """
        class Reply: ...

        def f(**kw):
            print(kw.get("answer", None), kw.get("cause"), kw.get("origin"))

        def g(unknown):
            f(answer=Reply(), cause=Reply(), origin=Reply())
            f(answer=Reply(), cause=unknown, origin=1)
    """
    assert Planned(project, source).types() == {"answer": "Reply | None", "cause": "Any", "origin": "Any"}


def test_a_check_counts_although_a_path_returns_before_the_key_is_read(project):
    code = """
        def load(alone=False, **configs):
            if alone:
                return
            spot = configs.get("spot")
            assert isinstance(spot, bytes)
            print(spot)
    """
    assert project.write({"m.py": code}).run("annotate", "--no-verify").returncode == 0
    assert "spot: bytes" in project.read("m.py")
