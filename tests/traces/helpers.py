import json

import typewright


def traced(project, *arguments, **options):
    """The report, and each function's sightings."""
    report = typewright.trace(arguments, **options)
    return report, sightings(project)


def sightings(project, name="typewright-trace.json"):
    found = {}
    for function in json.loads(project.read(name))["functions"]:
        found.setdefault(function["name"], []).extend(function["seen"])
    return found


def seen_at(rows, place):
    shapes = {json.dumps(row["types"][place]) for row in rows if place in row["types"]}
    return [json.loads(shape) for shape in sorted(shapes)]
