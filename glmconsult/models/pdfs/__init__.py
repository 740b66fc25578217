"""One file for each pdf. `base.Pdf` says what a new one must supply."""
