<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<schemalist gettext-domain="profpipe-desktop">
  <!-- The values are those of AdwColorScheme. -->
  <enum id="io.profpipe.Desktop.Style">
    <value nick="system" value="0"/>
    <value nick="light" value="1"/>
    <value nick="dark" value="4"/>
  </enum>
  <schema id="io.profpipe.Desktop" path="/io/profpipe/Desktop/">
    <key name="style" enum="io.profpipe.Desktop.Style">
      <default>'system'</default>
      <summary>Whether windows are light, dark, or as the system prefers</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1100, 760)</default>
      <summary>The width and height of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window is maximized</summary>
    </key>
    <key name="recent-paths" type="aay">
      <default>[]</default>
      <summary>The captures and pipeline files that were opened last, newest first</summary>
    </key>
  </schema>
</schemalist>
