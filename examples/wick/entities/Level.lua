--- A map to play, with its camera, music, score and menu.
Level = class("Level", Tilemap)

Level.defaults = { solid = { "Ground" }, group = "level", title = "", tempo = 1 }

function Level:OnSpawn()
  local columns, rows = self:GetMapSize()
  local tile = self:GetTileSize()
  local width, height = columns * tile, rows * tile
  Camera.SetBounds(0, 0, width, height)
  for _, x in ipairs { 0, width } do
    Physics_Chain { points = { { x, 0 }, { x, 2 * height } }, visible = false }:Spawn()
  end
  Worlds[1]:SetGravity(0, -760)

  Hud { name = "hud", title = self.title, score = Sim.Persist.score or 0 }:Spawn()
  local music = Sound.Play("journey.ogg", { loop = true, fade = 1, pitch = self.tempo })
  PauseMenu { world = CreateWorld {}, music = music }:Spawn()
  Curtain():Spawn():Open()
end
