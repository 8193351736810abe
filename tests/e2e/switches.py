"""An app's runtimeconfig.json overrides the switches that Graft sets."""

import json
import shutil

from devkit import graft

from ._helpers import scenario


def test_event_sources_can_be_turned_on(work):
    program = shutil.copy(scenario("switches/Events"), work)
    assert graft.run("run", program).require_success("by default").stdout == "True\n"

    switches = {"System.Diagnostics.Tracing.EventSource.IsSupported": True}
    (work / "Events.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"configProperties": switches}})
    )
    assert graft.run("run", program).require_success("turned on").stdout == "Hit 12 troll\nTrue\n"
