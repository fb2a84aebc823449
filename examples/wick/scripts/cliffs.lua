require("lib.screen").open()
Level { file = "cliffs.tmx", title = "Moon Cliffs", tempo = 1.12 }:Spawn()
