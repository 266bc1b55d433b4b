"""Raw text to token ids. These files travel with a checkpoint, so they import only their siblings."""
