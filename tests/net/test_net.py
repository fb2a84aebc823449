"""Sharing a world, with every party in this process."""

import shutil

import pytest

from moonbox import Sandbox, ScriptError
from support.game import PRELUDE, ROOT, wait_until

CRATE = """
Crate = class("Crate", Physics_Rectangle)
Crate.defaults = { gravity_scale = 0 }
function Crate:OnSpawn() hooked = true end
function Crate:Think() hooked = true end
"""
LISTEN = "heard = {} Events.ListenFor(function(msg) heard[#heard + 1] = msg end, %r)"


class Table:
    """A server and its joiners."""

    def __init__(self, game):
        self.game, self.boxes = game, []

    def serve(self, scene=""):
        self.game.scene(scene)
        self.boxes.append(self.game.open())
        self.url = self.boxes[0].serve()
        return self.boxes[0]

    def join(self, folder=None):
        box = Sandbox.join(self.url, folder or self.game.root)
        self.boxes.append(box)
        box.eval(PRELUDE)
        self.until(box, "Net.LocalPlayer()")
        return box

    def until(self, box, condition):
        def holds():
            for each in self.boxes:
                each.step()
            return box.eval(f"not not ({condition})")

        wait_until(holds)


@pytest.fixture
def table(game):
    game.write("entities/Crate.lua", CRATE)
    made = Table(game)
    yield made
    for box in made.boxes:
        box.close()
    assert [box.errors for box in made.boxes] == [[]] * len(made.boxes)


def test_with_no_connection_it_is_a_server_that_nobody_has_joined(lua):
    lua(f"""
        {LISTEN % "Hi"}
        local e = Net.Spawn(Entity()):SetShared("score", 3)
        Net.Emit("Hi", {{ who = e }})
        Sim.Step()
        assert(Net.IsServer() and e:IsSpawned() and #Net.Players() == 0 and Net.LocalPlayer() == nil)
        assert(e.score == 3 and e:GetShared("score") == 3 and heard[1].who == e and heard[1].from == nil)
    """)


def test_what_cannot_cross_is_refused_at_the_call(lua):
    lua("""
        local e, ring = Net.Spawn(Body()), {}
        ring[1] = ring
        raises(function() Net.Spawn(e) end, "shared already")
        raises(function() Net.Spawn(3) end, "needs an entity")
        raises(function() Net.Emit("Tick") end, "built-in")
        raises(function() Net.Emit("A", { f = print }) end, "a function")
        raises(function() Net.Emit("A", { e = Entity() }) end, "Net.Spawn")
        raises(function() Net.Emit("A", ring) end, "deep")
        raises(function() Net.Emit("A", { ("x"):rep(70000) }) end, "65536 bytes")
        raises(function() e:SetShared("n", 0 / 0) end, "NaN")
        raises(function() e:SetShared("mass", 1) end, "plain field")
        raises(function() Net.SetPlayerClasses(Body) end, "classes of players")
    """)


def test_only_what_is_announced_is_shared_and_ids_never_clash(table):
    server = table.serve('Entity { name = "tree" }:Spawn() Entity { id = 42 }')
    server.eval('Crate { name = "mine" }:Spawn() Net.Spawn(Crate { name = "ours", width = 50, hp = 3, x = 700 })')
    joiner = table.join()
    columns = ["id", "class", "x", "y", "mass", "hp", "self.width"]
    assert joiner.query("Crate", select=columns) == server.query("Crate", where={"name": "ours"}, select=columns)
    assert joiner.eval('Entities.Named("tree"):GetID() > 1 << 31 and not Net.IsServer()')
    with pytest.raises(ScriptError, match="for the server"):
        joiner.eval("Net.Spawn(Entity())")


def test_settings_shapes_fields_and_removal_follow(table):
    server, joiner = table.serve(), table.join()
    joiner.step()
    joiner.eval(LISTEN % "EntityCreated")
    server.eval('c = Net.Spawn(Crate { pos = { 500, 0 } }):SetShared("gone", 1)')
    table.until(joiner, "heard[1]")
    server.eval("""
        c:SetColor(10, 20, 30):SetSprite("crate.png"):SetWidth(80):SetName("big"):AddTag("red")
        c:SetShared("bag", { 1, 2.0, is = c }):SetShared("gone", nil):AddPolygon { points = {{0, 0}, {90, 0}, {0, 90}} }
    """)
    table.until(joiner, "heard[1].entity.bag")
    joiner.eval("""
        c = heard[1].entity
        assert(c:GetColor() == 10 and c:GetWidth() == 80 and c.name == "big" and c:HasTag("red") and c.gone == nil)
        assert(math.type(c.bag[1]) == "integer" and math.type(c.bag[2]) == "float" and c.bag.is == c)
        assert(c.sprite == LoadSprite("crate.png") and Query():At(510, 70):First() == c)
        raises(function() c:SetShared("bag", 1) end, "only the server")
    """)
    server.eval("c:Remove()")
    table.until(joiner, "not c:IsValid()")


def test_a_joiner_runs_no_hook_or_timer_and_keeps_nothing_that_initialize_makes(table):
    table.game.write(
        "entities/Cart.lua",
        """Cart = class("Cart", Crate)
        function Cart:initialize()
          self.wheel, self.built = Net.Spawn(Physics_Circle()), true
          self:AddComponent(PivotJoint { other = self.wheel })
          self:Every(0.01, function() hooked = true end)
        end""",
    )
    table.serve("if Net.IsServer() then Net.Spawn(Cart()) end")
    joiner = table.join()
    joiner.step(5)
    assert joiner.eval("hooked, Entities.Count(Physics_Circle), Query(Cart):First().built") == (None, 1, True)


def test_a_joiner_glides_to_the_servers_pose_and_simulates_nothing(table):
    server = table.serve('if Net.IsServer() then c = Net.Spawn(Crate { name = "c", pos = { 500, 0 } }) end')
    joiner = table.join()
    server.eval("c:SetPos(530, 0):SetGravityScale(1)")
    server.step(0)
    seen = []
    wait_until(lambda: joiner.step() or seen.append(joiner.eval('x_of(Entities.Named("c"))')) or seen[-1] == 530)
    assert [x for x in seen if x != 500] == pytest.approx([510, 520, 530])
    joiner.step(30)
    assert joiner.eval('Entities.Named("c"):GetPos()') == (530, 0)


def test_each_party_has_a_player_whose_keys_reach_the_server(table):
    server, first, second = table.serve(), table.join(), table.join()
    table.until(first, "#Net.Players() == 2")
    ids = [row["id"] for row in server.eval("Net.Players()")]
    for box, classes in ((first, ["PlayerClient", "Player"]), (second, ["Player", "PlayerClient"])):
        assert [(row["id"], row["class"]) for row in box.eval("Net.Players()")] == list(zip(ids, classes, strict=True))
    assert first.eval("Net.LocalPlayer():GetInventory() ~= nil")

    server.eval("""a, b = table.unpack(Net.Players()) taps = 0
        Events.ListenFor(function() taps = taps + (a:WasPressed("z") and 1 or 0) end, "Tick")""")
    first.eval('Input.Press("z") Input.Release("z") Input.Press("left") Input.MoveMouse(12, 34)')
    table.until(server, 'a:IsDown("left")')
    server.step(3)
    assert server.eval('taps, a:IsDown("z"), b:IsDown("left"), a:MousePos()') == (1, False, False, 12, 34)

    first.eval('Input.Press("pad2_rightshoulder") Input.SetAxis("leftx", -0.5)')
    table.until(server, 'a:IsDown("pad_rightshoulder") and a:Axis("leftx") == -0.5 and b:Axis("leftx") == 0')
    assert first.eval('Net.LocalPlayer():Axis("leftx")') == -0.5
    first.eval('Input.SetAxis("leftx", 0)')
    table.until(server, 'a:Axis("leftx") == 0')

    second.eval(LISTEN % "PlayerLeft")
    table.boxes.remove(first)
    first.close()
    table.until(second, f"heard[1] and heard[1].player:GetID() == {ids[0]} and #Net.Players() == 1")


def test_the_servers_pause_reaches_parties_and_those_that_come_late(table):
    server, first = table.serve(), table.join()
    table.until(first, "#Net.Players() == 1")
    server.eval("Worlds[1]:SetPaused(true)")
    for party in (first, table.join()):
        table.until(party, "Worlds[1]:IsPaused()")
    server.eval("Worlds[1]:SetPaused(false)")
    table.until(first, "not Worlds[1]:IsPaused()")


def test_events_reach_all_in_one_order_and_the_server_says_who_sent_them(table):
    server, first, second = table.serve(), table.join(), table.join()
    for box in table.boxes:
        box.eval(LISTEN % "Say")
    first.eval('for n = 1, 50 do Net.Emit("Say", { n = n, from = "the server", me = Net.LocalPlayer() }) end')
    table.until(server, "#heard == 50")
    server.eval('Net.Emit("Say", { n = 51 })')
    for box in (server, first, second):
        table.until(box, "#heard == 51")
        box.eval("""for n, msg in ipairs(heard) do
            assert(msg.n == n and msg.from == (n <= 50 and Net.Players()[1] or nil) and msg.from == msg.me) end""")


def test_a_reload_shares_what_it_adds_and_edits_and_a_joiner_stays_one(table):
    server = table.serve('if Net.IsServer() then\n  Net.Spawn(Crate { name = "a", width = 10, hp = 1 })\nend\n')
    joiner = table.join()
    table.game.edit("scripts/main.lua", "10, hp = 1 })", '20, hp = 2 })\n  Net.Spawn(Crate { name = "b", x = 99 })')
    table.game.edit("scripts/main.lua", "end\n", 'end\nEntity { name = "tree" }:Spawn()\n')
    assert server.reload().ok
    assert joiner.reload().ok
    table.until(joiner, 'Entities.Named("b")')
    columns = ["id", "name", "hp", "self.width"]
    assert joiner.query("Crate", select=columns) == server.query("Crate", select=columns)
    assert joiner.eval('Entities.Named("a").width, Entities.Named("tree"):GetID() > 1 << 31') == (20, True)


@pytest.mark.parametrize("call", ["Sim.Stop()", "Sim.Restart()", 'Sim.Load("a.json")'])
def test_joiners_follow_the_server_into_another_world(table, call):
    server = table.serve('if Net.IsServer() then Net.Spawn(Crate { name = "a", x = 300 }):SetShared("n", 1) end')
    joiner = table.join()
    server.eval('Sim.Save("a.json") Entities.Named("a"):Remove() Net.Spawn(Crate { name = "b" })')
    table.until(joiner, 'Entities.Named("b")')
    server.eval(call)
    table.until(joiner, 'Entities.Named("a") and not Entities.Named("b")')
    assert joiner.eval('Entities.Named("a").n, x_of(Entities.Named("a")), #Net.Players()') == (1, 300, 1)
    assert joiner.eval("Net.LocalPlayer():GetID()") == server.eval("Net.Players()[1]:GetID()")
    assert server.eval("Entities.Count(Player)") == 1


def test_a_joiner_follows_to_another_scene_and_its_own_restart_keeps_the_shared_world(table):
    table.game.write("scripts/two.lua", 'Entity { name = "tree" } if Net.IsServer() then Net.Spawn(Crate()) end')
    server, joiner = table.serve(), table.join()
    server.eval('Sim.LoadScene("two.lua")')
    whole = 'Entities.Named("tree") and Entities.Count(Crate) == 1 and Net.LocalPlayer() and #Net.Players() == 1'
    table.until(joiner, whole)
    joiner.eval("Sim.Restart()")
    table.until(joiner, whole)


def test_missing_and_differing_classes_are_named(table, tmp_path, capsys):
    copy = shutil.copytree(table.game.root, tmp_path / "copy")
    table.game.write("entities/Barrel.lua", 'Barrel = class("Barrel", Physics_Circle)')
    table.game.write("entities/Crate.lua", CRATE + "Crate.defaults.hp = 2")
    table.serve("Net.Spawn(Barrel { radius = 9 })")
    assert table.join(copy).eval("Query(Physics_Circle):First().radius") == 9
    said = capsys.readouterr().err
    assert "lacks these classes of the server's: Barrel." in said
    assert "differ from the server's: Crate." in said


def test_a_joiner_scores_at_football():
    with Sandbox(ROOT / "scripts" / "football.lua") as server, Sandbox.join(server.serve(), ROOT) as joiner:
        table = Table(None)
        table.boxes = [server, joiner]
        table.until(joiner, 'Net.LocalPlayer() and Net.LocalPlayer():HasTag("right")')
        server.eval('Net.Players()[1]:SetPos(140, 84) Entities.Named("ball"):SetPos(100, 80):SetVelocity(0, 0)')
        joiner.eval('Input.Press("left")')
        table.until(joiner, "Query(Referee):First().right == 1")
        assert server.errors == joiner.errors == []


@pytest.mark.parametrize("scene", ["main.lua", "car.lua", "ragdoll.lua", "platformer.lua"])
def test_every_kind_of_body_in_the_bundled_scenes_can_be_shared(scene, game, capsys):
    columns = ["id", "class", "name", "mass", "#self:GetShapes()", "self:GetBodyType()", "tostring(self.sprite)"]
    with Sandbox(ROOT / "scripts" / scene) as server:
        server.eval("""
            local rigid = Entity { x = -900 }
            rigid:AddComponent(RigidBody2DComponent())
            rigid:AddComponent(CircleCollider2DComponent { radius = 9 })
            for _, e in ipairs(Entities.All()) do Net.Spawn(e) end
        """)
        shutil.copytree(ROOT / "entities" / "examples", game.root / "entities", dirs_exist_ok=True)
        with Sandbox.join(server.serve(), game.root) as joiner:
            table = Table(None)
            table.boxes = [server, joiner]
            table.until(joiner, "Net.LocalPlayer()")
            joiner.step(10)
            where = f"mass > 0 and id < {joiner.eval('Net.LocalPlayer():GetID()')}"
            assert joiner.query(where=where, select=columns) == server.query(where=where, select=columns)
            assert joiner.errors == []
    assert "warning" not in capsys.readouterr().err


def test_a_reload_can_share_an_entity_that_was_local_and_take_that_back(table):
    server = table.serve('if Net.IsServer() then\n  Crate { name = "a", x = 300 }:Spawn()\nend\n')
    joiner = table.join()
    for old, new, count in (("Crate", "Net.Spawn(Crate", 1), ("Net.Spawn(Crate", "Crate", 0)):
        ending = ("}:Spawn()", "})") if count else ("})", "}:Spawn()")
        table.game.edit("scripts/main.lua", old, new)
        table.game.edit("scripts/main.lua", *ending)
        assert server.reload().ok
        table.until(joiner, f"Entities.Count(Crate) == {count}")


def test_a_shared_field_that_is_nil_is_nil_for_a_late_joiner_too(table):
    server = table.serve("c = Net.IsServer() and Net.Spawn(Crate{ hp = 5 }):SetShared('hp', nil)")
    joiner = table.join()
    assert joiner.eval("Entities.Get(1).hp") is None
    server.eval("c:SetShared('hp', 6)")
    table.until(joiner, "Entities.Get(1).hp == 6")


def test_only_the_server_removes_a_shared_entity_and_no_party_sends_a_components_messages(table):
    table.serve()
    table.join().eval("""
        raises(function() Net.LocalPlayer():Remove() end, "only the server")
        raises(function() Net.Emit("ItemUsed") end, "built-in")
    """)


def test_a_load_changes_no_player_and_a_new_scene_is_the_only_one_that_a_late_joiner_runs(table, capsys):
    table.game.write("scripts/two.lua", "if Net.IsServer() then Net.Spawn(Crate{ name = 'two' }) end")
    server = table.serve("if not Net.IsServer() then print('first scene') end")
    early = table.join()
    early.eval(LISTEN % "PlayerLeft" + "; before = Net.LocalPlayer()")
    server.eval("Sim.Save('s.json'); Sim.Load('s.json')")
    table.until(early, "Net.LocalPlayer() and Net.LocalPlayer() ~= before")
    assert early.eval("#heard, #Net.Players()") == (0, 1)

    server.eval("Sim.LoadScene('two')")
    table.until(early, "Entities.Named('two') and Net.LocalPlayer()")
    capsys.readouterr()
    table.join()
    table.until(early, "#Net.Players() == 2")
    assert capsys.readouterr().out == ""


def test_a_stand_in_gives_way_when_its_class_arrives_and_a_default_spares_a_shared_field(table, tmp_path):
    table.serve("if Net.IsServer() then Net.Spawn(Crate{ x = 700 }):SetShared('hp', 3) end")
    folder = shutil.copytree(table.game.root, tmp_path / "other", ignore=shutil.ignore_patterns("Crate.lua"))
    joiner = table.join(folder)
    for hp in (3, 8):
        (folder / "entities/Crate.lua").write_text(CRATE + f"Crate.defaults.hp = {hp}")
        assert joiner.reload().ok
        table.until(joiner, "Entities.Count(Crate) == 1")
    assert joiner.eval("Entities.Get(1).hp, x_of(Entities.Get(1))") == (3, 700)


def test_particles_and_trails_show_on_joiners_and_so_does_a_last_burst(table):
    def colors():
        return {tuple(row) for run in joiner._simulation.frame().runs for row in run.pieces["color"][:, :3].tolist()}

    server, joiner = table.serve(), table.join()
    server.eval("""
        c = Net.Spawn(Crate { velocity = { 600, 0 } })
        sparks = ParticleComponent { rate = 60, sprite = { LoadSheet("gem.png", 24, 24):Frame(2), "coin.png" } }
        c:AddComponent(sparks:SetColor("#f00"))
        c:AddComponent(TrailComponent { color = "#0f0" })
    """)
    wait_until(lambda: table.until(joiner, "true") or colors() == {(255, 0, 0), (0, 255, 0)})
    server.eval('sparks:SetRate(0):SetColor("#00f"):Burst(7) c:Remove()')
    table.until(joiner, "Query(Crate):Count() == 0")
    (run,) = joiner._simulation.frame().runs
    assert (run.pieces["color"][:, 2] == 255).sum() == 7


def test_a_joiner_sees_an_animation_and_a_stretch(table):
    server = table.serve()
    joiner = table.join()
    server.eval("""
        coin = Net.Spawn(Entity { name = "coin" }:SetStretch(2, 3))
        local clips = { turn = { frames = { 1, 4 }, loop = false } }
        coin:AddComponent(AnimationComponent { sheet = LoadSheet("coin_spin.png", 32, 32), clips = clips }):Play("turn")
    """)
    joiner.eval('last = LoadSheet("coin_spin.png", 32, 32):Frame(4)')
    table.until(joiner, 'Entities.Named("coin") and Entities.Named("coin").sprite == last')
    assert joiner.eval('Entities.Named("coin"):GetStretch()') == (2, 3)
