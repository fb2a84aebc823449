<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="things" tilewidth="16" tileheight="16" tilecount="24" columns="4">
 <image source="../sprites/things.png" width="64" height="96"/>
 <tile id="0" type="Beetle"/>
 <tile id="4" type="Frog"/>
 <tile id="8" type="Moth"/>
 <tile id="12" type="Spark"/>
 <tile id="16" type="Lantern"/>
 <tile id="19" type="Exit"/>
 <tile id="20" type="Mushroom"/>
</tileset>
