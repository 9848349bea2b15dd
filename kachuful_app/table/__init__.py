"""The table in the browser: a big screen, a phone for each player, and bots in the other seats."""
