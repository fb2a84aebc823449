local bot = require "tests.bot"

test("the game can be played from its title to its end, which keeps the score", function()
  Sim.LoadScene("main")
  bot.tap("return")
  Sim.Step(30)
  bot.finish("Dusk Wood")
  bot.finish("Moon Cliffs")
  Sim.Step(130)
  assert(Entities.Named("lighthouse").reach > 0)
  assert(Sim.Persist.score > 0)
  Check.Equal(Storage.Get("best"), Sim.Persist.score)
end)

test("a pad's pause holds a jump in the air, and the menu lets it go on", function()
  Sim.LoadScene("wood")
  Sim.Step(10)
  local wick = Entities.Named("wick")
  bot.tap("pad_a")
  bot.tap("pad_start")
  local held = { wick:GetPos() }
  Sim.Step(120)
  Check.Equal({ wick:GetPos() }, held)
  bot.tap("pad_a")
  Sim.Step(25)
  assert(wick:IsGrounded())
end)

test("a beetle snuffs out a Wick who walks into it, and Wick starts again", function()
  Sim.LoadScene("wood")
  local wick = Entities.Named("wick")
  local start = { wick:GetPos() }
  wick:SetPos(240, 56)
  for _ = 1, 600 do
    if wick.lit then Sim.Step(1) end
  end
  assert(not wick.lit)
  Sim.Step(70)
  assert(wick.lit)
  Check.Near({ wick:GetPos() }, start, 1)
end)

test("a stomp flattens a beetle, and scores", function()
  Sim.LoadScene("wood")
  local wick, beetle = Entities.Named("wick"), Entities.OfType(Beetle)[1]
  local x, y = beetle:GetPos()
  wick:SetPos(x, y + 20)
  Sim.Step(60)
  assert(wick.lit and not beetle:IsValid())
  Check.Equal(Entities.Named("hud").score, 50)
end)
