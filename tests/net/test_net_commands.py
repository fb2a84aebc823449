"""moonbox serve and moonbox join, as real processes on loopback."""

from support.game import wait_until

SCENE = """
Physics_Rectangle { pos = { 0, -50 }, width = 4000, height = 100, body_type = "static" }:Spawn()
if Net.IsServer() then
  Net.Spawn(Physics_Rectangle { name = "a", pos = { 200, 60 }, width = 30 })
end

function Shared()
  local rows = {}
  for _, e in ipairs(Entities.All()) do
    local x, y = e:GetPos()
    if e.name or e:isInstanceOf(Player) then
      rows[#rows + 1] = ("%d,%s,%g,%d,%d"):format(e:GetID(), e.name, e:GetWidth(), (x + 0.25) // 1, (y + 0.25) // 1)
    end
  end
  print(table.concat(rows, " "))
end
"""


def agree(parties, count, having=""):
    def shown():
        views = {party.ask("Shared()") for party in parties}
        return len(views) == 1 and len((view := views.pop()).split()) == count and having in view

    wait_until(shown)


def test_three_processes_show_one_world_through_a_late_join_a_killed_party_and_a_reload(game):
    game.scene(SCENE)
    server = game.start("serve", "--port", 0, "--headless")
    url = server.stdout.readline().split()[-1]
    first = game.start("join", url, "--headless")
    agree([server, first], 2)

    server.ask('Net.Spawn(Physics_Rectangle { name = "b", pos = { 400, 90 } }):GetID()')
    second = game.start("join", url, "--headless")
    agree([server, first, second], 4, ",b,32,400,1")

    game.edit("scripts/main.lua", "30 })", '50 })\n  Net.Spawn(Physics_Rectangle { name = "c", pos = { 600, 40 } })')
    agree([server, first, second], 5, ",a,50,")

    first.kill()
    agree([server, second], 4)

    server.ask("Sim.Stop() return 1")
    agree([server, second], 3, ",a,50,200,60")

    server.kill()
    assert second.wait(30) == 1
    assert second.stderr.read().endswith("moonbox: lost the server: the connection broke.\n")


def test_a_joiner_ends_well_when_the_server_does(game):
    game.scene('Events.ListenFor(function() if Net.IsServer() then Sim.Quit() end end, "PlayerJoined")')
    server = game.start("serve", "--port", 0, "--headless")
    done = game.run("join", server.stdout.readline().split()[-1], "--headless")
    assert (done.returncode, done.stderr) == (0, "moonbox: the server has closed.\n")
