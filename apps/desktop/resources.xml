<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/profpipe/Desktop">
    <file alias="style.css">ui/style.css</file>
    <file alias="gtk/help-overlay.ui">ui/help-overlay.ui</file>
    <file>ui/capture-item.ui</file>
    <file>ui/choice-item.ui</file>
    <file>ui/health-page.ui</file>
    <file>ui/overview-page.ui</file>
    <file>ui/progress-page.ui</file>
    <file>ui/progress-row.ui</file>
    <file>ui/results-view.ui</file>
    <file>ui/tables-page.ui</file>
    <file>ui/timeline-page.ui</file>
    <file>ui/window.ui</file>
  </gresource>
  <gresource prefix="/io/profpipe/Desktop/icons/scalable/actions">
    <file alias="profpipe-health-symbolic.svg">icons/profpipe-health-symbolic.svg</file>
    <file alias="profpipe-overview-symbolic.svg">icons/profpipe-overview-symbolic.svg</file>
    <file alias="profpipe-timeline-symbolic.svg">icons/profpipe-timeline-symbolic.svg</file>
  </gresource>
  <gresource prefix="/io/profpipe/Desktop/icons/scalable/apps">
    <file>io.profpipe.Desktop.svg</file>
  </gresource>
</gresources>
