"""Programs built on real libraries behave the same after ``annotate``, and the code nearby gets types."""

import ast
import subprocess

import pytest

from benchmarks.downloads import environment

SMALL = ("clize==5.0.2", "multipledispatch==1.0.0", "punq==0.9.0", "simple-parsing==0.1.9")
SMALL += ("fastapi==0.168.5", "httpx==0.28.1", "schedule==1.2.2", "stamina==25.1.0")
# Each program prints what it does. A function whose name ends in `free` must be annotated.
PROGRAMS = {
    "with_clize": '''
        import clize
        def greet(*, name=None):
            """Greet someone.

            :param str name: who it is
            """
            print("hello", name)
        def show():
            clize.run(greet, args=["greet", "--name", "world"], exit=False)
        ''',
    "with_fastapi": '''
        def echo(count):
            """:param int count: how many"""
            return {"count": count}
        def install(app):
            app.add_api_route("/echo", echo)
        def show():
            from fastapi import FastAPI
            from fastapi.testclient import TestClient
            app = FastAPI()
            install(app)
            print(TestClient(app).get("/echo?count=many").status_code)
        ''',
    "with_multipledispatch": """
        from multipledispatch import Dispatcher
        describe = Dispatcher("describe")
        def nothing(size=1):
            return "nothing"
        def show():
            try:
                describe.add((), nothing)
                print(describe())
            except NotImplementedError as error:
                print(error)
        """,
    "with_punq": '''
        import punq
        class Store:
            pass
        class Service:
            """:param Store store: where things go"""
            def __init__(self, store=None):
                self.store = store
            def label_free(self, width=1):
                return "service".center(width)
        def show():
            container = punq.Container()
            container.register(Store)
            container.register(Service)
            print(type(container.resolve(Service).store))
        ''',
    "with_simple_parsing": '''
        import simple_parsing
        from simple_parsing.helpers.partial import config_for
        class Optimiser:
            """:param float rate: the size of a step"""
            def __init__(self, rate=1):
                self.rate = rate
        def show():
            print(repr(simple_parsing.parse(config_for(Optimiser), args="--rate 2").rate))
        ''',
    "with_harmless": """
        import schedule, stamina
        @stamina.retry(on=OSError)
        def fetch_free(count=1):
            return count
        def job_free(count=1):
            print(count)
        def show():
            schedule.every().day.do(job_free)
            schedule.run_all()
            print(fetch_free())
        """,
}
LANGCHAIN = '''
    from langchain_core.tools import BaseTool
    class Reader(BaseTool):
        name: str = "reader"
        description: str = "Reads a file."
        def _run(self, path):
            """:param pathlib.Path path: where to look"""
            return str(path)
        def label_free(self, width=1):
            return "reader".center(width)
    def show():
        print(Reader().args)
    '''


def output(project, python, *arguments):
    done = subprocess.run([python, "-B", *arguments], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_same_behaviour(project, python, programs):
    project.write({"pkg/__init__.py": "", **{f"pkg/{name}.py": text for name, text in programs.items()}})
    script = "\n".join(f"import pkg.{name}; pkg.{name}.show()" for name in programs)
    before = output(project, python, "-c", script)
    assert project.run("annotate", "pkg", "--python", python, "--no-verify").returncode == 0
    assert output(project, python, "-c", script) == before
    nodes = (node for name in programs for node in ast.walk(ast.parse(project.read(f"pkg/{name}.py"))))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    typed = {f.name for f in functions if any(each.annotation for each in f.args.args + f.args.kwonlyargs)}
    assert typed - {"install"} == {f.name for f in functions if f.name.endswith("free")}


def test_command_lines_routes_dispatch_and_injection(project):
    assert_same_behaviour(project, environment(*SMALL), PROGRAMS)


@pytest.mark.real
def test_a_langchain_tool_keeps_its_arguments(project):
    assert_same_behaviour(project, environment("langchain-core==1.8.1"), {"tool": LANGCHAIN})


@pytest.mark.real
def test_a_cython_build_gives_the_same_numbers(project):
    python = environment("cython==3.3.1", "setuptools==80.9.0")
    fast = '''
        def total(values):
            """:param dict values: the numbers"""
            return sum(values.values())
        def twice(x=1.0):
            return x * 2
        '''
    setup = """
        from Cython.Build import cythonize
        from setuptools import setup
        setup(packages=["pkg"], ext_modules=cythonize("pkg/f*.py"))
        """
    project.write({"pkg/__init__.py": "", "pkg/fast.py": fast, "pkg/slow.py": fast, "setup.py": setup})
    original = project.read("pkg/fast.py")
    done = project.run("annotate", "pkg", "--python", python, "--no-verify", "--explain")
    assert "stays bare (compiled): setup.py has Cython compile the file" in done.stdout
    assert project.read("pkg/fast.py") == original and "x: float" in project.read("pkg/slow.py")

    # The copy that was annotated shows what compiling would have done to the other.
    project.write({"pkg/fast_typed.py": project.read("pkg/slow.py")})
    output(project, python, "setup.py", "build_ext", "--inplace")
    script = "from pkg import fast, fast_typed as typed; print(fast.twice(3), typed.twice(3), fast.__file__)"
    kept, typed, path = output(project, python, "-c", script).split()
    assert (kept, typed) == ("6", "6.0") and not path.endswith(".py")
