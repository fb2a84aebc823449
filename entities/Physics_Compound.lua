--- A body with a layout of shapes: SetShapes{ { box = {...} }, { circle = {...} }, { polygon = {...} } }.
local records = require "engine.entities.records"
local shapes = require "engine.physics.shapes"

---@class Physics_Compound: Body
Physics_Compound = class("Physics_Compound", Body)

local declare = require("engine.entities.property").of(Physics_Compound, records.ENTITY)

declare("shapes", {
  check = shapes.LAYOUT, get = function(body) return records.objects(body.shapes) end, set = shapes.lay_out,
  doc = "Replaces the last layout. Each item names a kind of shape, and gives its keys.",
})
