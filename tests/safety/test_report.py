"""What a run says about the slots that it leaves for readers."""

import tomllib

from typewright import annotate

FUNCTIONS = "".join(f"@absent.wrap\ndef f{n}(count=1):\n    print(count)\n" for n in range(3))
LOADER = """
    import importlib, typing
    def load(name):
        module = importlib.import_module(name)
        return typing.get_type_hints(module.run), module.run.__annotations__
    def run(count=1):
        print(count)
    """


def test_the_summary_gives_the_setting_that_frees_the_slots(project):
    project.write({"pkg/__init__.py": "", "pkg/m.py": f"import absent\n{FUNCTIONS}", "pkg/host.py": LOADER})
    report = annotate("pkg", verify=False)
    assert report.summary["bare_by_reader"] == {"absent.wrap": 6, "pkg.host.load": 2}
    [warning] = [each for each in report.findings if each.code == "untraced-reader"]
    assert "get_type_hints" in project.read(warning.path).splitlines()[warning.line - 1]
    assert '"pkg.host.load"' in warning.message

    text = report.summary_text
    setting = text[text.index("[tool.typewright]") : text.index("\n  ]") + 4]
    assert tomllib.loads(setting) == {"tool": {"typewright": {"harmless-decorators": ["absent.wrap"]}}}
    assert "6 slots; may read annotations" in setting
    project.write({"pyproject.toml": setting})
    assert annotate("pkg", verify=False).summary["bare_by_reader"] == {"pkg.host.load": 2}
    assert project.read("pkg/m.py").count("count: int") == 3


def test_a_build_script_that_does_not_parse_stops_the_run(project):
    files = {"pkg/__init__.py": "", "pkg/m.py": "def f(x=1): ...\n", "setup.py": "print 'cythonize'\n"}
    done = project.write(files).run("annotate", "pkg", "--no-verify")
    assert done.returncode == 2 and "cannot tell which files it compiles" in done.stderr
    assert project.read("pkg/m.py") == files["pkg/m.py"]
