"""Public kits for plugins: statistics, tables and charts. The built-ins are written with the same ones."""
