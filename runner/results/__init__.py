"""Result folders, and what their contents depend on."""
