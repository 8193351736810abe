"""What stays native when an update changes the make-up of types, and what `graft diff` says of that."""

import json
from pathlib import Path

from devkit import ROOT, cache, dotnet, graft, process

from ._helpers import SCENARIOS, expect_refusal, interpreted_methods, names_in, scenario

CHEAP = {"CFLAGS": "-O0"}


def builds() -> tuple[Path, Path]:
    return scenario("modules/Growing"), scenario("modules/Growing", defines=["V2"])


def test_methods_outlast_new_fields_and_interfaces(work: Path) -> None:
    shipped, update = builds()
    options = ["--aot", graft.build_module(work, shipped, env=CHEAP)]
    assert not names_in("Growing", interpreted_methods(work, shipped, options=options))
    names = set(names_in("Growing", interpreted_methods(work, update, options=options)))
    assert not {"Growing::Keeps", "Growing::Area"} & names, names
    assert {"Growing::Displaced", "Growing::Describe"} <= names, names
    generic = {
        name for name in names if name.startswith(("Growing::Counts", "Growing::Uses", "Growing::Length"))
    }
    assert generic == {"Growing::Uses<System.Byte>"}, names


def test_a_class_takes_no_other_class_s_offsets(work: Path) -> None:
    shipped, update = scenario("modules/Namesakes"), scenario("modules/Namesakes", defines=["V2"])
    options = ["--aot", graft.build_module(work, shipped, env=CHEAP)]
    assert not names_in("Namesakes", interpreted_methods(work, update, options=options))


def test_shared_code_meets_no_instance_that_was_laid_out_otherwise(work: Path) -> None:
    shipped, update = (scenario("modules/Late", library=True, defines=names) for names in ([], ["V2"]))
    sanitizers = [f"-fsanitize={names}" for names in [graft.setting("GRAFT_SANITIZE")] if names]
    compiler: list[process.Word] = [*graft.c_compiler().split(), *sanitizers, "-I", ROOT / "include"]
    inputs = [SCENARIOS / "modules/late_host.c", graft.product("libgraft.so")]
    process.run([*compiler, "-o", work / "host", *inputs]).require_success("cc")
    command = [work / "host", graft.framework(), update, graft.build_module(work, shipped, env=CHEAP)]
    result = process.run(command, env={"LD_LIBRARY_PATH": str(graft.BUILD)})
    assert result.stdout == "42\n42\n", result.describe()


def test_a_new_view_sees_an_updated_class_s_fields(work: Path) -> None:
    """The class is in a package, and the app lays a class with the same fields over it."""

    def build(added: str, cast: str) -> Path:
        source = f"""public class Safe {{ {added} public int Secret = 42;
            [System.Runtime.CompilerServices.MethodImpl(8)] public int Open() => Secret; }}"""
        package = dotnet.compile_cs(cache.text_file("Safes.cs", source), library=True)
        source = f"""using static System.Runtime.CompilerServices.Unsafe;
            var safe = new Safe();
            System.Console.WriteLine($"{{safe.Open()}} {{{cast}.Secret}}");
            class View {{ public int Added = 0, Secret = 0; }}"""
        return dotnet.compile_cs(cache.text_file("Burglar.cs", source), references=[package])

    shipped = build("", "safe")
    options = ["--aot", graft.build_module(work, shipped, shipped.with_name("Safes.dll"), env=CHEAP)]
    for cast, is_view in (
        ("As<View>(safe)", True),
        ("As<Safe, View>(ref safe)", True),
        ("As<View>(new View())", False),
    ):
        methods = interpreted_methods(work, build("public int Added = 1;", cast), options=options)
        assert ("Safe::Open" in names_in("Safes", methods)) == is_view, cast


def test_pack_counts_what_a_player_will_keep(work: Path) -> None:
    shipped, update = builds()
    module = graft.build_module(work, shipped, env=CHEAP)
    graft.run("keygen", "-o", work / "studio").require_success("graft keygen")
    options: list[process.Word] = ["--against", shipped.parent, "--aot", module, "--key", work / "studio.key"]
    packed = graft.run("pack", update, *options, "--version", "2", "-o", work / "2.update")
    native = json.loads(graft.run("diff", "--json", "--aot", module, shipped, update).stdout)["native"]
    assert f"{native['usable']} of {native['compiled']} native methods" in packed.stdout, packed.describe()


def test_a_module_of_the_update_itself_keeps_its_own_layout(work: Path) -> None:
    """Modules of two builds want different offsets, and the one that checks nothing must get its own."""
    shipped, update = builds()
    for folder in "earlier", "later":
        (work / folder).mkdir()
    earlier = graft.build_module(work / "earlier", shipped, env=CHEAP)
    later = graft.build_module(work / "later", update, env=CHEAP)
    expected = process.run([dotnet.host(), update]).stdout
    for first, second in (earlier, later), (later, earlier):
        tool = work / "graft"
        tool.write_bytes(graft.product().read_bytes())
        tool.chmod(0o755)
        (work / "graft-framework.so").write_bytes(first.read_bytes())
        result = process.run([tool, "run", "--aot", second, update], env=graft.environment())
        assert (result.stdout, result.stderr) == (expected, ""), result.describe()


def test_diff_weighs_methods_by_a_profile(work: Path) -> None:
    def diff(profile: str, *options: str) -> process.Result:
        (work / "stacks.txt").write_text(profile, newline="")
        return graft.run("diff", "--aot", module, "--profile", work / "stacks.txt", *options, shipped, update)

    shipped, update = builds()
    module = graft.build_module(work, shipped, env=CHEAP)
    profile = (
        "\ufeffGrowing::Main;Growing::Keeps;System.String::Concat 50\r\n"
        "Growing::Main;Growing.Area(Monster) 25\r\n\r\n"
        "Growing::Main;Growing::Displaced 20\r\n"
        "Growing::Main 5\r\n"
        "System.Threading.Thread::StartCallback 900"
    )
    report = json.loads(diff(profile, "--json").require_success("graft diff").stdout)
    assert report["native_time"] == {"samples": 100, "percent": 75} and report["format"] == 1, report
    assert (
        "75.0% of the profile's time"
        in diff(profile, "--min-native-time", "75").require_success("diff").stdout
    )
    expect_refusal(diff(profile, "--min-native-time", "76"), "below 76%")
    expect_refusal(diff('{"version": 1, "interpreted": ['), "stacks.txt:1", "collapsed stack")
    expect_refusal(diff("Other::Main 3"), "no samples in Growing")


def test_a_stale_body_gives_way_if_it_is_hot_and_slow(work: Path) -> None:
    shipped, update = scenario("modules/Stale"), scenario("modules/Stale", defines=["V2"])
    module = graft.build_module(work, shipped, env=CHEAP)
    options = ["--aot", module]
    assert not names_in("Stale", interpreted_methods(work, shipped, options=options))
    names = set(names_in("Stale", interpreted_methods(work, update, options=options)))
    assert names == {"Body::get_Drag", "Stale::Often", "Stale::Casts"}, names

    (work / "stacks.txt").write_text("Stale::Often 1\nStale::Computes 3\n")
    result = graft.run("diff", "--json", "--aot", module, "--profile", work / "stacks.txt", shipped, update)
    assert json.loads(result.stdout)["native_time"]["percent"] == 75, result.describe()


def test_diff_counts_inlined_time_for_the_caller(work: Path) -> None:
    def build(step: int) -> Path:
        source = f"""class Box<T> {{ public static int Twice(int x) => 2 * x; }}
            class Game {{ static int Main(string[] args) => Box<string>.Twice(args.Length) * {step}; }}"""
        return dotnet.compile_cs(cache.text_file("Inlining.cs", source))

    (work / "stacks.txt").write_text("Game::Main;Box<System.String>::Twice 3\nBox<System.String>::Twice 1\n")
    options = [
        "--json",
        "--aot",
        graft.build_module(work, build(3), env=CHEAP),
        "--profile",
        work / "stacks.txt",
    ]
    result = graft.run("diff", *map(str, options), build(3), build(5)).require_success("graft diff")
    assert json.loads(result.stdout)["native_time"]["percent"] == 25, result.stdout
