"""From 3D people to training clips: people → style → camera → detector. All of it runs on the training device."""
