"""JUnit XML, for the test tabs of CI services: a test case for each finding, and one for the run itself."""

from __future__ import annotations

from collections import Counter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from typewright.report.finding import Report
from typewright.report.text import escaped, finding_line


def as_junit(report: Report) -> str:
    name = f"typewright {report.command}"
    root = Element("testsuites", name="typewright")
    suite = _add(root, "testsuite", name=name)
    titles: Counter[tuple[str, str]] = Counter()
    for finding in report.findings:
        title = f"{finding.line}:{finding.column} {finding.code}"
        titles[finding.path, title] += 1
        if (repeat := titles[finding.path, title]) > 1:  # services keep one of the cases that share a name
            title += f" ({repeat})"
        case = _add(
            suite, "testcase", classname=finding.path, name=title, file=finding.path, line=str(finding.line)
        )
        if finding.severity == "error":
            _add(case, "failure", finding_line(finding), type=finding.code, message=finding.message)
        else:
            _add(case, "system-out", finding_line(finding))
    has_failure = suite.find("testcase/failure") is not None
    if report.incomplete or not has_failure:
        whole = _add(suite, "testcase", classname="typewright", name=report.command)
        if report.incomplete:
            _add(whole, "error", report.summary_text, message="part of the job could not be done")
        elif report.failed:
            _add(whole, "failure", report.summary_text, message=f"{name} failed")
    _add(suite, "system-out", report.diff + report.summary_text)
    for total, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        root.attrib[total] = suite.attrib[total] = str(len(suite.findall(path)))
    ElementTree.indent(root)
    # ASCII, so that the declaration is true whatever the encoding of standard output.
    body = ElementTree.tostring(root, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: escaped(value, "\r\n") for key, value in attributes.items()})
    element.text = escaped(text, "\r\n")
    return element
