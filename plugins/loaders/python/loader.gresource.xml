<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/profpipe/python">
    <file>loader.py</file>
  </gresource>
</gresources>
