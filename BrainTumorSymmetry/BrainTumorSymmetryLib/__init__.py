"""What joins the library to Slicer: `scene` for MRML, and `panels` for Qt."""
