"""What the C compiler cannot check about CoreLib's routines, since their tables hold them all as one type."""

import re

from devkit import ROOT, dotnet, graft, process

ROW = re.compile(r'\{ *((?:"[^"]*"\s*)+), \(void \(\*\)\(void\)\)\((\w+)\),')
ATTRIBUTE = re.compile(r"__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)")
FUNCTION = re.compile(r"(?<=[;})])([\w *]+?)\b(\w+) ?\(([^(){};]*)\)(?= *[{;])")


def shape_of(declaration):
    words = [] if "*" in declaration else declaration.split()
    return "v" if "void" in words else "f" if "float" in words else "d" if "double" in words else "w"


def rows_in(source):
    """Each row's name, with its function's name and shape in the notation of routines_test.c."""
    text = (
        process.run(["cc", "-E", "-P", "-D_GNU_SOURCE", f"-I{ROOT / 'src'}", source])
        .require_success("cc")
        .stdout
    )
    text = re.sub(r"\(\*(\w+)\)\([^()]*\)", r"*\1", ATTRIBUTE.sub("", " ".join(text.split())))
    shapes = {}
    for result, name, parameters in FUNCTION.findall(text):
        taken = "".join(map(shape_of, parameters.split(","))).replace("v", "")
        if result.split()[:1] not in ([], ["return"], ["else"]):
            shapes.setdefault(name, f"{shape_of(result)}({taken})")
    for name, function in ROW.findall(text):
        yield "".join(re.findall(r'"([^"]*)"', name)), (function, shapes.get(function))


def serves(actual, needed):
    """A function may leave out parameters at the end, and return what nobody reads."""
    return actual and needed[0] in ("v", actual[0]) and needed[1:].startswith(actual[1:-1])


def test_functions_have_their_methods_parameters(work):
    rows = dict(row for source in sorted((ROOT / "src/corelib").rglob("*.c")) for row in rows_in(source))
    env = {"GRAFT_TEST_FRAMEWORK": str(dotnet.framework())}
    listing = process.run([graft.product("tests/routines_test"), "--shapes"], env=env).stdout
    needs = {tuple(line.split("\t")) for line in listing.splitlines() if "\t" in line}
    assert len(needs) > 500, listing
    faults = [
        f"{name} is {needed}, but {rows[name][0]} is {rows[name][1]}"
        for name, needed in sorted(needs)
        if not serves(rows[name][1], needed)
    ]
    assert not faults, "\n".join(faults)
