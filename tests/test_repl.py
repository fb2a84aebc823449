def test_a_pipe_is_read_to_its_end_with_lasting_locals_and_a_paused_world(game):
    typed = "local n = 1\nfunction bump()\n  n = n + 1\nend\nbump()\nnope()\nn, Sim.Tick(), rawget(_G, 'n')\n"
    done = game.run("repl", stdin=typed)
    assert (done.stdout.split(), done.returncode) == (["2", "0", "nil"], 1)
    assert "nope" in done.stderr


def test_entities_print_as_a_table(game):
    done = game.run("repl", stdin="a = Body{ x = 1234.5 }\nb = Entity{ name = 'b' }\nEntities.All()\n")
    header, first, second = done.stdout.splitlines()[:3]
    assert header.split()[:4] == ["id", "class", "name", "x"]
    assert first.index("1234.50") + 7 == header.index(" x") + 2
    assert second.split()[:3] == ["2", "Entity", "b"]
