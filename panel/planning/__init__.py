"""From a study to its calls. Nothing here sends or stores anything."""
