"""Random edits of a running program, held against the rule that a patched app is the new build, restarted,
with the state that it had.

A program is a few scenes, each of which knows how to edit itself. Every name ends in a number that is the
thing's true identity, which a rename keeps and the patcher knows nothing of. Player.cs plays each build for a
round and prints what it sees. On Graft, Patched.cs goes from build to build by patching. On .NET,
Restarted.cs starts each build afresh and moves the state across by identity. The judge lets the two differ
only where the patch's report said that they would.
"""
