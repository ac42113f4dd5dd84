"""What counts as a database URL. Commands hide exactly those that a gallery opens, since they may hold a password."""

URL_SCHEMES = ("postgresql://", "postgres://")
