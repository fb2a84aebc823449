-- What the host may ask of the runtime, by name. Each module adds its own; main.lua serves them.
return {}
