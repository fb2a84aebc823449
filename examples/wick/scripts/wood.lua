require("lib.screen").open()
Level { file = "wood.tmx", title = "Dusk Wood" }:Spawn()
