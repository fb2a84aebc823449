-- luacheck: read globals test
local function player()
  return CreateEntity(PlayerClient):Spawn()
end

test("a stat stops at its limits", function()
  local stats = player():GetStats()
  Check.Equal(stats:Add("health", 50):Get("health"), 100)
  Check.Equal(stats:Add("health", -500):Get("health"), 0)
  Check.Raises(function() stats:Get("helth") end, "health")
end)

test("an inventory fills stack by stack, until it is full", function()
  local inventory = InventoryComponent { capacity = 2, stack_size = 5 }
  Check.Equal(inventory:Add("gem", 7), 7)
  Check.Equal(inventory:GetStacks(), { { item = "gem", count = 5 }, { item = "gem", count = 2 } })
  Check.Equal({ inventory:Add("key"), inventory:Add("gem", 9) }, { 0, 3 })
end)

test("a hand uses up what the inventory has, no faster than its cooldown", function()
  local hero = player()
  local hand = hero:GetHand():Define("potion", { consumed = true, cooldown = 1 })
  assert(not hand:Hold("potion"))
  hero:GetInventory():Add("potion", 2)
  assert(hand:Hold("potion") and hand:Use() and not hand:Use())
  Sim.Step(60)
  assert(hand:Use())
  Check.Equal(hand:GetItem(), nil)
end)

test("the platformer's hero runs right while the key is held", function()
  Sim.LoadScene("platformer")
  local hero = Entities.OfType(Astronaut)[1]
  Sim.Step(30)
  local start = hero:GetPos()
  Input.Press("right")
  Sim.Step(30)
  Check.Between(hero:GetPos() - start, hero.walk_speed / 4, hero.walk_speed / 2)
end)
