<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="ground" tilewidth="16" tileheight="16" spacing="2" margin="1" tilecount="6" columns="3">
 <image source="../art/sheet.png" trans="ff00ff" width="54" height="36"/>
 <tile id="1">
  <objectgroup><object id="1" x="0" y="16"><polygon points="0,0 16,0 16,-8"/></object></objectgroup>
 </tile>
 <tile id="2" type="Coin">
  <properties><property name="worth" type="int" value="5"/></properties>
 </tile>
 <tile id="3">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup><object id="1" x="0" y="0" width="16" height="4"/></objectgroup>
 </tile>
 <tile id="4">
  <animation><frame tileid="4" duration="100"/><frame tileid="5" duration="200"/></animation>
 </tile>
</tileset>
