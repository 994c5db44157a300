"""Work on a whole tenant or installation, driven by the features' declarations."""
